# What the pages must hold to, short of building the site. `site` and `browse` here do that.
synclab_test(test_pages SOURCES test_pages.c LIBRARIES synclab_course NEEDS synclab)
synclab_add_test(markdown_links "${CMAKE_CURRENT_SOURCE_DIR}/links")
synclab_add_test(free_form_lessons "${CMAKE_CURRENT_SOURCE_DIR}/lesson")
set_tests_properties(free_form_lessons PROPERTIES SKIP_RETURN_CODE 77)
synclab_slow(test_pages)
# The last of the slow ones, so that the labs' tests have compiled the solutions.
set_tests_properties(test_pages PROPERTIES COST 1)
synclab_add_test(adding_a_lab "${CMAKE_CURRENT_SOURCE_DIR}/tutorial" $<TARGET_FILE:synclab>
                 "${PROJECT_SOURCE_DIR}/docs/instructors/adding-a-lab.md"
                 "${CMAKE_CURRENT_BINARY_DIR}/adding-a-lab")
synclab_slow(adding_a_lab)
