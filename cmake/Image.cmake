# libjvm.so, and around it the image: a JDK whose files are links to the stock one's, apart from the VM and
# the launchers. A launcher finds its VM from its own real path, so a linked one would run HotSpot.

set(image ${PROJECT_BINARY_DIR}/jdk)

add_library(jvm SHARED ${vm_sources})
target_include_directories(jvm SYSTEM PRIVATE ${REPRISE_JDK}/include ${REPRISE_JDK}/include/linux)
target_compile_definitions(jvm PRIVATE REPRISE_JDK_VERSION="${REPRISE_JDK_VERSION}")
target_link_libraries(jvm PRIVATE libdeflate.a pure)
target_link_options(jvm PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                    -static-libgcc LINKER:-Bsymbolic LINKER:--no-undefined LINKER:-z,noexecstack)
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${image}/lib/server
                      LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

file(REAL_PATH ${REPRISE_JDK} stock)
file(GLOB entries RELATIVE ${stock} ${stock}/* ${stock}/lib/*)
list(APPEND entries lib/server/libjsig.so)
list(REMOVE_ITEM entries bin lib lib/server lib/client)
file(MAKE_DIRECTORY ${image}/bin ${image}/lib/server)
foreach(entry ${entries})
    file(CREATE_LINK ${stock}/${entry} ${image}/${entry} SYMBOLIC)
endforeach()

file(GLOB launchers RELATIVE ${stock} ${stock}/bin/*)
foreach(launcher ${launchers})
    file(COPY_FILE ${stock}/${launcher} ${image}/${launcher} ONLY_IF_DIFFERENT)
endforeach()
file(WRITE ${image}/lib/server/reprise "Reprise ${PROJECT_VERSION}\n")
