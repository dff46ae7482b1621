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
