# One program asserts the same things of every lab. See docs/instructors/lab-reference.md.
synclab_test(test_lab SOURCES test_lab.c LIBRARIES synclab_course synclab_report NEEDS synclab NO_TEST)
# A file's path is part of the cache's key, so two builds that share a cache judge the same copies.
set(build "$<IF:$<BOOL:${SYNCLAB_PROGRAMS_FROM}>,${SYNCLAB_PROGRAMS_FROM},${PROJECT_BINARY_DIR}>")
target_compile_definitions(test_lab PRIVATE JUDGED_DIR="${build}/judged")

foreach(lab IN LISTS SYNCLAB_LAB_NAMES)
  set(groups starter solutions attempts mutants)
  # The same code refuses a shortcut in every lab. These are a plain lab, one that is judged by its
  # optimised build too, and one whose buffers are the host's.
  if(lab MATCHES "^(00|10|12)_")
    list(APPEND groups shortcuts)
  endif()
  foreach(group IN LISTS groups)
    synclab_add_test(${lab}.${group} test_lab ${lab} ${group})
    synclab_slow(${lab}.${group})
  endforeach()
endforeach()
