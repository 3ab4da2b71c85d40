synclab_test(cost_requests SOURCES test_request.c LIBRARIES synclab_checks)
synclab_test(cost_profile SOURCES test_profile.c LIBRARIES synclab_checks)
synclab_test(cost_reports SOURCES test_costs.c NEEDS synclab)
