# bare-root and matrix, which download real toolchains, are run by hand.
synclab_add_test(setup_front_door "${CMAKE_CURRENT_SOURCE_DIR}/test_setup")
synclab_add_test(setup_doctor "${CMAKE_CURRENT_SOURCE_DIR}/test_doctor")
synclab_add_test(setup_install "${CMAKE_CURRENT_SOURCE_DIR}/test_install" "${CMAKE_CPACK_COMMAND}"
                 "${PROJECT_BINARY_DIR}" "${SYNCLAB_NVCC}")
synclab_slow(setup_install)
