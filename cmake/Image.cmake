# libjvm.so, and around it the image, which tools/image/reprise-image lays out.

set(image ${PROJECT_BINARY_DIR}/jdk)

set(variants zero)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(variants server zero)
endif()

# See base/variant.h.
set(server_pattern "_x86_64\\.[cS]$|/jit/leaf/")
set(zero_pattern "_portable\\.c$")
set(shared_sources ${vm_sources})
list(FILTER shared_sources EXCLUDE REGEX "${server_pattern}|${zero_pattern}")

add_library(vm_settings INTERFACE)
target_include_directories(vm_settings SYSTEM INTERFACE ${REPRISE_JDK}/include ${REPRISE_JDK}/include/linux)
add_library(vm_shared OBJECT ${shared_sources})
target_link_libraries(vm_shared PUBLIC vm_settings pure)

foreach(variant ${variants})
    set(own_sources ${vm_sources})
    list(FILTER own_sources INCLUDE REGEX "${${variant}_pattern}")
    add_library(jvm_${variant} SHARED ${own_sources})
    target_link_libraries(jvm_${variant} PRIVATE vm_shared libdeflate.a)
    target_link_options(jvm_${variant} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                        -static-libgcc LINKER:-Bsymbolic LINKER:--no-undefined LINKER:-z,noexecstack)
    set_target_properties(jvm_${variant} PROPERTIES OUTPUT_NAME jvm LIBRARY_OUTPUT_DIRECTORY ${image}/lib/${variant}
                          LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endforeach()
target_link_libraries(jvm_zero PRIVATE ffi)

add_library(fallbackLinker SHARED tools/fallback_linker/fallback_linker.c)
target_link_libraries(fallbackLinker PRIVATE vm_settings ffi)
set_target_properties(fallbackLinker PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${image}/lib)

configure_file(${image_script} ${image}/lib/reprise-image COPYONLY)
execute_process(COMMAND sh ${image_script} link ${REPRISE_JDK} ${image} COMMAND_ERROR_IS_FATAL ANY)
if(REPRISE_SANITIZE)
    sanitize_launchers(${image})
endif()

# The first is the launcher's default.
list(TRANSFORM variants REPLACE ".+" "-\\0 KNOWN\n" OUTPUT_VARIABLE known)
string(JOIN "" known ${known})
file(WRITE ${image}/lib/jvm.cfg "${known}-client IGNORE\n-server IGNORE\n")
