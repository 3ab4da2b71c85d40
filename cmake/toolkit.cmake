# Finds nvcc and the toolkit's headers, by the same script as the front door. CMake's own CUDA
# language stays off: `synclab` compiles the lab files when it judges them, so one that does not
# compile cannot break the build.

set(SYNCLAB_NVCC "" CACHE FILEPATH "The CUDA compiler, if it is not to be looked for")
if(SYNCLAB_NVCC)
  set(chosen_nvcc "SYNCLAB_NVCC=${SYNCLAB_NVCC}")
endif()
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env ${chosen_nvcc} sh "${PROJECT_SOURCE_DIR}/setup/find-toolkit"
  OUTPUT_VARIABLE toolkit RESULT_VARIABLE no_toolkit)
if(no_toolkit)
  message(FATAL_ERROR "${toolkit}-DSYNCLAB_NVCC=PATH names an nvcc.")
endif()
string(REPLACE "\n" ";" toolkit "${toolkit}")
list(POP_FRONT toolkit SYNCLAB_NVCC SYNCLAB_NVCC_VERSION SYNCLAB_TOOLKIT_INCLUDE SYNCLAB_SANITIZER
     SYNCLAB_HOST_COMPILER)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${SYNCLAB_NVCC}")
message(STATUS "Using nvcc ${SYNCLAB_NVCC_VERSION}: ${SYNCLAB_NVCC}")

add_library(synclab_toolkit INTERFACE)
target_include_directories(synclab_toolkit SYSTEM INTERFACE "${SYNCLAB_TOOLKIT_INCLUDE}")
# A toolkit that is replaced where it lies may have headers with older dates than our objects.
target_compile_definitions(synclab_toolkit INTERFACE SYNCLAB_BUILT_WITH=${SYNCLAB_NVCC_VERSION})
