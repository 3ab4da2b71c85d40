synclab_program(prefix SOURCES prefix.cu)
synclab_test(dap SOURCES test_dap.c client.c NEEDS synclab program_prefix)
synclab_add_test(vim ./vim "${SYNCLAB_PROGRAM}")
synclab_add_test(extension ./extension "${SYNCLAB_PROGRAM}")
