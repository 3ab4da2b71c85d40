synclab_test(test_course SOURCES test_course.c NEEDS synclab)
synclab_test(test_own_case SOURCES test_own_case.c LIBRARIES synclab_util NEEDS synclab)
synclab_test(test_programs SOURCES test_programs.c NEEDS synclab)
synclab_add_test(test_front_door "${CMAKE_CURRENT_SOURCE_DIR}/test_front_door" "${CMAKE_CTEST_COMMAND}")
add_library(working_support STATIC student.c terminal.c)
target_link_libraries(working_support PUBLIC synclab_test_support synclab_judge util)

synclab_test(test_saved SOURCES test_saved.c LIBRARIES working_support NEEDS synclab)
synclab_test(test_terminal SOURCES test_terminal.c LIBRARIES working_support NEEDS synclab)
synclab_test(test_solution SOURCES test_solution.c LIBRARIES working_support synclab_course
             NEEDS synclab)
synclab_test(test_hints SOURCES test_hints.c LIBRARIES working_support synclab_course NEEDS synclab)
synclab_slow(test_own_case test_front_door test_saved test_terminal)

add_library(cufft_mock SHARED mock_library.c)
target_compile_options(cufft_mock PRIVATE -fno-sanitize=all)
target_link_options(cufft_mock PRIVATE -fno-sanitize=all)
synclab_program(endings SOURCES endings.cu DEPENDS cufft_mock
                FLAGS -L${CMAKE_CURRENT_BINARY_DIR} -Xlinker=-rpath=${CMAKE_CURRENT_BINARY_DIR}
                      -lcufft_mock -ldl)
synclab_test(test_endings SOURCES test_endings.c NEEDS synclab program_endings)
synclab_test(test_cut_short SOURCES test_cut_short.c LIBRARIES synclab_judge synclab_course
             NEEDS synclab program_endings)

synclab_program(files SOURCES files.cu)
add_custom_command(OUTPUT files_plain
  COMMAND "${SYNCLAB_NVCC}" -x c++ -DPLAIN -cudart none "${CMAKE_CURRENT_SOURCE_DIR}/files.cu"
          -lpthread -o files_plain
  DEPENDS files.cu VERBATIM)
add_custom_target(program_files_plain DEPENDS files_plain)
synclab_test(test_files SOURCES test_files.c NEEDS synclab program_files program_files_plain)
