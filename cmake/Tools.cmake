# The `reprise` command. It has no VM in it. `reprise core` borrows the stack walker, to run on a core file's
# memory, where the stub has another address; the linker drops whatever else those files would need.

add_library(borrowed_walker OBJECT src/code/stack_walker.c src/code/installed_code.c src/object/class.c
            src/observe/crash/java_frames.c)
target_compile_options(borrowed_walker PRIVATE -ffunction-sections -fdata-sections
                       "-Dstub_return_to_interpreter=(*inspected_return_stub)")

file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.c)
add_executable(reprise ${tool_sources})
target_link_libraries(reprise PRIVATE borrowed_walker pure)
target_link_options(reprise PRIVATE LINKER:--gc-sections)
set_target_properties(reprise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/jdk/bin)

# `reprise flame` reads recordings with the JDK's own parser, so that part of it is Java.
set(flame ${PROJECT_SOURCE_DIR}/tools/flame)
set(flame_jar ${PROJECT_BINARY_DIR}/jdk/lib/server/flame.jar)
add_custom_command(
    OUTPUT ${flame_jar}
    COMMAND ${REPRISE_JDK}/bin/javac -Xlint:all -Werror -d ${PROJECT_BINARY_DIR}/flame ${flame}/Flame.java
    COMMAND ${REPRISE_JDK}/bin/jar --create --file ${flame_jar} --main-class Flame -C ${PROJECT_BINARY_DIR}/flame . -C ${flame} page.html
    DEPENDS ${flame}/Flame.java ${flame}/page.html VERBATIM)
add_custom_target(flame_tool ALL DEPENDS ${flame_jar})
