# The package that `cmake --install` and CPack make. It finds its files from its own place.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tnp)
install(TARGETS tnp tnp_headers EXPORT tnp COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tnp TYPE INCLUDE COMPONENT library)
install(EXPORT tnp FILE tnpConfig.cmake NAMESPACE tnp:: DESTINATION ${package_folder}
  COMPONENT library)
# A program that is written for one release works with every later one.
write_basic_package_version_file(tnpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tnpConfigVersion.cmake DESTINATION ${package_folder}
  COMPONENT library)

file(RELATIVE_PATH up_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tnp.pc.in tnp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tnp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tnp project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded by name, so no binary lists it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libsleef3)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenblas0)
include(CPack)
