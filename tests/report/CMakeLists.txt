synclab_test(test_report SOURCES test_report.c LIBRARIES synclab_report)

synclab_program(shapes SOURCES shapes.cu)
synclab_program(shapes_optimised SOURCES shapes.cu OPTIMISED)
synclab_test(test_pictures SOURCES test_pictures.c LIBRARIES synclab_report
             NEEDS synclab program_shapes program_shapes_optimised)
synclab_test(test_html SOURCES test_html.c LIBRARIES synclab_report)

synclab_test(test_compiler_messages SOURCES test_compiler_messages.c NEEDS synclab)
