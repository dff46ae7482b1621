# `cmake --install` and the packages. They hold Reprise's own files, laid out as in an image, and nothing of the JDK.

include(GNUInstallDirs)
set(home lib/reprise)

install(TARGETS reprise DESTINATION ${home}/bin)
install(TARGETS fallbackLinker DESTINATION ${home}/lib)
foreach(variant ${variants})
    install(TARGETS jvm_${variant} DESTINATION ${home}/lib/${variant})
endforeach()
if(TARGET reprise-llvm)
    set_target_properties(reprise-llvm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS reprise-llvm DESTINATION ${home}/lib)
endif()
install(PROGRAMS ${image_script} DESTINATION ${home}/lib)
install(FILES ${profile} ${image}/lib/jvm.cfg DESTINATION ${home}/lib)
install(FILES ${flame_jar} DESTINATION ${home}/lib/server)

# The command finds the rest from its own real path.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK ../${home}/bin/reprise ${PROJECT_BINARY_DIR}/links/reprise SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/reprise DESTINATION bin)

install(FILES docs/reprise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/reprise)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/reprise PATTERN *.1 EXCLUDE)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME reprise)
set(CPACK_PACKAGE_FILE_NAME reprise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Reprise project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine that replaces HotSpot under JDK 25")
set(CPACK_PACKAGE_DESCRIPTION "Run \"reprise image FOLDER\" to make a JAVA_HOME from any installed JDK 25.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)

# No JDK is a dependency, since the user's may come from anywhere. LLVM is large, and off by default.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
string(REGEX MATCH "[0-9.]+" libc_version "${libc}")
string(REGEX REPLACE "libZydis\\.so\\.([0-9]+\\.[0-9]+).*" "libzydis\\1" zydis_package ${zydis_name})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc_version}), libffi8")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openjdk-25-jdk-headless | temurin-25-jdk, libllvm19, ${zydis_package}")
include(CPack)
