# cmake --install, and the .deb and tarball that cpack makes.
include(GNUInstallDirs)

# The man page and the completions come from the program's own --help. They are made while
# installing, so that a plain build never has to run what it built.
set(manual ${PROJECT_BINARY_DIR}/manual)
install(CODE "execute_process(
  COMMAND sh [[${PROJECT_SOURCE_DIR}/packaging/generate.sh]] [[$<TARGET_FILE:mcpassay>]] [[${manual}]]
  COMMAND_ERROR_IS_FATAL ANY)")

install(TARGETS mcpassay)
install(FILES ${manual}/mcpassay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/mcpassay.bash RENAME mcpassay
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh reads the first under /usr/local and only the second under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES ${manual}/mcpassay.zsh RENAME _mcpassay
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install(FILES reports/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/mcpassay)
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The mcpassay project")
set(CPACK_PACKAGE_FILE_NAME
    mcpassay-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Tells the author of a Model Context Protocol server whether it follows the\nspecification.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
