synclab_test(test_plan SOURCES test_plan.c LIBRARIES synclab_harness)
synclab_test(test_compile SOURCES test_compile.c LIBRARIES synclab_harness NEEDS synclab_stub)
synclab_test(test_judge SOURCES test_judge.c LIBRARIES synclab_harness NEEDS synclab_stub)

add_executable(mock_gpu mock_gpu.c ../bench/host_runtime.c)
target_link_libraries(mock_gpu PRIVATE synclab_agent synclab_util synclab_toolkit)
synclab_test(test_gpu_trial SOURCES test_gpu_trial.c LIBRARIES synclab_harness NEEDS mock_gpu)
