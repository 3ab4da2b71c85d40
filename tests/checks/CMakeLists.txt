synclab_test(test_case SOURCES test_case.c NEEDS synclab NO_TEST)
file(GLOB cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cases" cases/*.cu)
foreach(case IN LISTS cases)
  cmake_path(GET case STEM LAST_ONLY name)
  synclab_add_test(case_${name} test_case cases/${case})
endforeach()

synclab_test(test_litmus SOURCES test_litmus.c NEEDS synclab NO_TEST)
foreach(name litmus_ordering litmus_faults litmus_idioms litmus_atomics litmus_inside)
  synclab_program(${name} SOURCES ${name}.cu DEPENDS litmus.cuh FLAGS -w)
  synclab_program(${name}_optimised SOURCES ${name}.cu DEPENDS litmus.cuh FLAGS -w OPTIMISED)
  synclab_add_test(${name} test_litmus ${name})
endforeach()
set(litmus_threads_flags --default-stream per-thread)
foreach(name litmus_streams litmus_threads)
  synclab_program(${name} SOURCES ${name}.cu DEPENDS litmus_host.cuh FLAGS ${${name}_flags})
  synclab_program(${name}_optimised SOURCES ${name}.cu DEPENDS litmus_host.cuh
                  FLAGS ${${name}_flags} OPTIMISED)
  synclab_add_test(${name} test_litmus ${name})
endforeach()
# The hooks in the host code differ with the compiler, and with its optimiser.
synclab_program(litmus_host_memory SOURCES litmus_host_memory.cu DEPENDS litmus_host.cuh FLAGS -w)
synclab_program(litmus_host_memory_optimised SOURCES litmus_host_memory.cu DEPENDS litmus_host.cuh
                FLAGS -w -O2 OPTIMISED)
synclab_add_test(litmus_host_memory test_litmus litmus_host_memory)
find_program(SYNCLAB_CLANG NAMES clang++ clang++-14)
if(SYNCLAB_CLANG)
  synclab_program(litmus_host_memory.clang SOURCES litmus_host_memory.cu DEPENDS litmus_host.cuh
                  FLAGS -w -ccbin ${SYNCLAB_CLANG})
  synclab_add_test(litmus_host_memory_clang test_litmus litmus_host_memory.clang)
  synclab_slow(litmus_host_memory_clang)
  synclab_unsanitized(litmus_host_memory_clang)
endif()

synclab_test(stream_property SOURCES test_stream_property.c LIBRARIES synclab_checks)
synclab_test(footprint SOURCES test_footprint.c LIBRARIES synclab_checks)
if(NOT SYNCLAB_SANITIZE) # whose own memory would count towards the limit
  synclab_test(history_limit SOURCES test_history_limit.c NEEDS synclab program_litmus_atomics)
endif()
synclab_test(race_property SOURCES test_race_property.c generator.c reference.c LIBRARIES synclab_checks)
synclab_test(test_exhaustive SOURCES test_exhaustive.c reference.c LIBRARIES synclab_checks)
synclab_test(vector_clock SOURCES test_vector_clock.c LIBRARIES synclab_checks)
synclab_test(finding_order SOURCES test_finding_order.c LIBRARIES synclab_checks)
synclab_test(test_messages SOURCES test_messages.c NEEDS synclab)
synclab_slow(test_messages)
synclab_unsanitized(test_messages litmus_ordering litmus_faults litmus_atomics litmus_streams
                    litmus_threads litmus_host_memory litmus_idioms test_exhaustive race_property
                    litmus_inside)
