synclab_program(scenarios SOURCES scenarios.cu FLAGS -Xcompiler -fopenmp)
synclab_test(one_run SOURCES test_one_run.c NEEDS synclab program_scenarios)

# The counts hold for an optimised build, and Valgrind cannot run one with AddressSanitizer.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SYNCLAB_SANITIZE)
  synclab_program(course_sizes SOURCES ../../benchmarks/course_sizes.cu)
  synclab_add_test(instruction_counts sh instruction_counts "$<TARGET_FILE:synclab>"
                   "${CMAKE_CURRENT_BINARY_DIR}/course_sizes")
  set_tests_properties(instruction_counts PROPERTIES SKIP_RETURN_CODE 77)
endif()
