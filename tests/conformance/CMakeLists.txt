synclab_test(test_alu SOURCES test_alu.c numbers.c LIBRARIES synclab_sim)

# The simulator against the H100's recording, built as for a verdict and as for speed costs.
file(GLOB headers CONFIGURE_DEPENDS *.h)
set(sources main.c numbers.c instructions.cu functions.cu)
synclab_program(conformance_debug SOURCES ${sources} FLAGS -arch=sm_90 DEPENDS ${headers})
synclab_program(conformance_optimised SOURCES ${sources} OPTIMISED FLAGS -arch=sm_90
                DEPENDS ${headers})
synclab_test(test_recording SOURCES test_recording.c NEEDS synclab NO_TEST)
foreach(program conformance_debug conformance_optimised)
  synclab_add_test(${program} test_recording "${CMAKE_CURRENT_BINARY_DIR}/${program}")
endforeach()
