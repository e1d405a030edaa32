sluice_tests(ui sluice_ui sluice_test_http Qt6::Test)
add_dependencies(ui_tests sluice sluiced)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(ui_tests PRIVATE
    <QApplication> <QTest> <QtWidgets> <boost/json.hpp> <support/catch.hpp>)
endif()
set_tests_properties(ui PROPERTIES
  COST 1  # a long suite, so it starts first
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
