synclab_test(test_judge SOURCES test_judge.c LIBRARIES synclab_judge NEEDS synclab_stub)
synclab_test(test_examples SOURCES test_examples.c LIBRARIES synclab_util NEEDS synclab)

add_executable(mock_gpu mock_gpu.c host_runtime.c)
target_link_libraries(mock_gpu PRIVATE synclab_agent synclab_util synclab_toolkit)
synclab_test(test_gpu_trial SOURCES test_gpu_trial.c LIBRARIES synclab_judge NEEDS mock_gpu)
# The real agent, with a runtime that works on host memory, so that timing is tested with no GPU.
add_executable(host_agent host_agent.c host_runtime.c)
target_link_libraries(host_agent PRIVATE synclab_agent synclab_util synclab_toolkit)
target_link_options(host_agent PRIVATE LINKER:--wrap=cudaStreamCreateWithFlags
                    LINKER:--wrap=cudaStreamCreateWithPriority)

synclab_test(test_timing SOURCES test_timing.c LIBRARIES synclab_judge NEEDS host_agent)
synclab_test(test_bench_report SOURCES test_bench_report.c LIBRARIES synclab_report)
if("10_fast_reduce" IN_LIST SYNCLAB_LAB_NAMES AND "00_first_barrier" IN_LIST SYNCLAB_LAB_NAMES)
  synclab_test(test_bench_command SOURCES test_bench_command.c NEEDS synclab)
endif()

if("12_streams" IN_LIST SYNCLAB_LAB_NAMES AND "14_tiled_matmul" IN_LIST SYNCLAB_LAB_NAMES)
  add_library(mock_driver SHARED mock_driver.c)
  target_link_libraries(mock_driver PRIVATE synclab_toolkit)
  set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY
                        "${CMAKE_CURRENT_BINARY_DIR}/mock_driver")
  synclab_test(test_bench_builds SOURCES test_bench_builds.c NEEDS synclab mock_driver)
  synclab_slow(test_bench_builds)
endif()
