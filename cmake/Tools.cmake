# The `reprise` command. It has no VM in it: `reprise core` borrows the stack walker, and the linker drops
# whatever else those files would need.

file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.c)
add_executable(reprise ${tool_sources})
target_link_libraries(reprise PRIVATE pure)
set_target_properties(reprise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/jdk/bin)
