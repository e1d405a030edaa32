# `cmake --install` rules, and two Debian packages from `cpack`: sluiced (the gateway, with no Qt)
# and sluice (the console).
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/resources/packaging)

# A program with its man page, the manual and the files to start from, as a component of its name.
function(sluice_install program)
  set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/${program})
  install(TARGETS ${program} COMPONENT ${program})
  install(FILES ${packaging}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
    COMPONENT ${program})
  install(FILES README.md CHANGELOG.md DESTINATION ${docs} COMPONENT ${program} OPTIONAL)
  install(DIRECTORY docs DESTINATION ${docs} COMPONENT ${program} FILES_MATCHING PATTERN *.md)
  install(DIRECTORY resources/configs resources/scenarios DESTINATION ${docs}/resources
    COMPONENT ${program})
  install(FILES resources/tokenizers/LICENSE DESTINATION ${docs}/resources/tokenizers
    COMPONENT ${program})
endfunction()

sluice_install(sluiced)
install(FILES ${packaging}/sluiced.service DESTINATION lib/systemd/system COMPONENT sluiced)
# Only the package has this: a plain install writes nothing outside its prefix.
install(FILES resources/configs/sluice.toml DESTINATION /etc/sluice
  COMPONENT sluiced EXCLUDE_FROM_ALL)

if(TARGET sluice)
  sluice_install(sluice)
  install(FILES ${packaging}/sluice.desktop DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/applications
    COMPONENT sluice)
  install(FILES ${packaging}/sluice.svg
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/icons/hicolor/scalable/apps COMPONENT sluice)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Sluice project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SLUICED_PACKAGE_NAME sluiced)
set(CPACK_DEBIAN_SLUICED_DESCRIPTION
  "The headless gateway and command line: token-aware limits, budgets and a fair\nqueue in front of an inference server.")
set(CPACK_DEBIAN_SLUICED_PACKAGE_DEPENDS "ca-certificates, procps")
set(CPACK_DEBIAN_SLUICED_PACKAGE_CONTROL_EXTRA
  ${packaging}/debian/conffiles ${packaging}/debian/postinst ${packaging}/debian/prerm)

set(CPACK_DEBIAN_SLUICE_PACKAGE_NAME sluice)
set(CPACK_DEBIAN_SLUICE_DESCRIPTION
  "The console: see who is throttled and why, and change limits while traffic\nflows, on a gateway of its own or a remote one.")
# What Qt loads while it runs, which no scan of the program finds.
set(CPACK_DEBIAN_SLUICE_PACKAGE_DEPENDS "ca-certificates, fonts-roboto-unhinted, qt6-qpa-plugins")
set(CPACK_DEBIAN_SLUICE_PACKAGE_SUGGESTS sluiced)

include(CPack)
