# calls.cu and errors.cu also run on a GPU, built with plain nvcc.
synclab_program(calls SOURCES calls.cu DEPENDS expect.cuh)
synclab_program(calls_per_thread SOURCES calls.cu DEPENDS expect.cuh OPTIMISED
                FLAGS --default-stream per-thread)
synclab_program(linked SOURCES linked_main.cu linked_part.cu DEPENDS expect.cuh FLAGS -rdc=true)
foreach(program IN ITEMS calls calls_per_thread linked)
  synclab_check(runtime_${program} ${program})
endforeach()

synclab_program(errors SOURCES errors.cu)
synclab_program(mistakes SOURCES mistakes.cu)
synclab_program(driven SOURCES driven.cu FLAGS -I../../common)

# A program that has the stub, but whose device code comes from plain nvcc with these flags.
function(foreign_program name)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(OUTPUT "${program}"
    COMMAND "${SYNCLAB_NVCC}" ${ARGN} -cudart none -I../../common driven.cu
            $<TARGET_FILE:synclab_stub> -lpthread -ldl -o "${program}"
    DEPENDS driven.cu synclab_stub WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_custom_target(program_${name} DEPENDS "${program}")
endfunction()
foreign_program(compressed -arch=compute_80 -Xfatbin -compress-all)
foreign_program(machine_code -gencode arch=compute_80,code=sm_80)

synclab_test(runtime_mistakes SOURCES test_mistakes.c sessions.c LIBRARIES synclab_runtime
             NEEDS program_mistakes)
synclab_test(runtime_session SOURCES test_session.c sessions.c LIBRARIES synclab_runtime
             NEEDS program_mistakes program_errors program_driven program_compressed
                   program_machine_code)

synclab_program(streams SOURCES streams.cu)
synclab_test(runtime_streams SOURCES test_streams.c sessions.c LIBRARIES synclab_runtime
             NEEDS synclab program_streams)

synclab_program(limits SOURCES limits.cu DEPENDS expect.cuh)
synclab_test(runtime_limits SOURCES test_limits.c NEEDS synclab program_limits)

synclab_test(runtime_host_time SOURCES test_host_time.c LIBRARIES synclab_runtime)

# A program with one file that the real nvcc has given to the plain C++ compiler.
set(plain "${CMAKE_CURRENT_BINARY_DIR}/plain")
add_custom_command(OUTPUT "${plain}"
  COMMAND "${SYNCLAB_NVCC}" -c plain_main.cpp -o "${plain}_main.o"
  COMMAND synclab nvcc plain_kernels.cu "${plain}_main.o" -o "${plain}"
  DEPENDS plain_main.cpp plain_kernels.cu synclab_stub
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
add_custom_target(program_plain DEPENDS "${plain}")
synclab_test(runtime_no_hooks SOURCES test_no_hooks.c NEEDS synclab program_plain)
synclab_test(runtime_host_shadow SOURCES test_host_shadow.c ../../common/runtime/stub/host/shadow.c
             LIBRARIES synclab_runtime)
