# The scripts `class`, `slurm` and `gradescope` are heavier, and are run by CI or by hand.

if(NOT SYNCLAB_GRADING)
  message(FATAL_ERROR "The tests of grading need its libraries: ./synclab setup --for test")
endif()

# It stands in for a student's program, and a sanitizer could not run in the sandbox.
add_executable(probe probe.c)
target_compile_options(probe PRIVATE -fno-sanitize=all)
target_link_libraries(probe PRIVATE Threads::Threads -fno-sanitize=all)

synclab_test(grading_sandbox SOURCES test_sandbox.c LIBRARIES synclab_grading NEEDS probe)
synclab_add_test(grading_sandbox_as_user grading_sandbox as-user)
synclab_test(grading_engine SOURCES test_engine.c LIBRARIES synclab_grading synclab_course)
synclab_test(grading_command SOURCES test_grade.c NEEDS synclab)
set_tests_properties(grading_sandbox grading_sandbox_as_user grading_command
                     PROPERTIES SKIP_RETURN_CODE 77)

foreach(part intake outputs gradebook late systems)
  synclab_test(test_${part} SOURCES test_${part}.c class.c LIBRARIES synclab_grading synclab_course)
endforeach()
foreach(part submit term)
  synclab_test(test_${part} SOURCES test_${part}.c class.c LIBRARIES synclab_grading synclab_course
               NEEDS synclab)
endforeach()

# The tests that plain ctest would have, for the submission in stages/ and the seed in GRADING_SEED.
function(configure_stage_tests)
  set(SYNCLAB_TESTS stages)
  set(SYNCLAB_SUBMISSION "${CMAKE_CURRENT_BINARY_DIR}/stages/submission")
  set(SYNCLAB_SEED [[$ENV{GRADING_SEED}]])
  configure_file("${PROJECT_SOURCE_DIR}/cmake/stage_tests.cmake.in" stages/CTestTestfile.cmake @ONLY)
endfunction()
configure_stage_tests()
synclab_slow(grading_command test_submit test_term)
