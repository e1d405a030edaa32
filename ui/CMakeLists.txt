sluice_library(ui
  PUBLIC sluice_host Boost::json fmt::fmt Qt6::Widgets Qt6::Network
  PRIVATE Qt6::Charts Qt6::Svg qt6keychain)
target_include_directories(sluice_ui PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(sluice_ui PUBLIC QT_NO_KEYWORDS)
set_target_properties(sluice_ui PROPERTIES AUTOMOC ON)
qt_add_resources(sluice_ui theme PREFIX /theme BASE theme
  FILES theme/console.qss theme/check.svg theme/chevron.svg)

# Unity builds read Qt's headers only a few times anyway.
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(sluice_ui PRIVATE
    <QApplication> <QBoxLayout> <QLineEdit> <QPainter> <QPushButton> <QTableView> <QTimer> <QtEvents>
    <filesystem> <boost/json.hpp> <fmt/format.h>)
endif()
