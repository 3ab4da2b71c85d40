# A command is a file common/cli/NAME.c that defines `const Command command_NAME`. This writes the
# table `commands`.

file(GLOB command_files CONFIGURE_DEPENDS common/cli/*.c)
foreach(path IN LISTS command_files)
  file(STRINGS "${path}" definition REGEX "^const Command command_")
  if(definition MATCHES "command_[a-z_]+")
    string(APPEND command_declarations "extern const Command ${CMAKE_MATCH_0};\n")
    string(APPEND command_entries "&${CMAKE_MATCH_0}, ")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/commands.c CONTENT
     "#include \"cli/cli.h\"\n${command_declarations}const Command *const commands[] = {${command_entries}NULL};\n")
target_sources(synclab_cli PRIVATE "${PROJECT_BINARY_DIR}/generated/commands.c")
