# The helper behind -XX:+UseLLVM. The VM works without it, so a machine with no LLVM 19 just does not get it.

find_program(llvm_config NAMES llvm-config-19)
if(NOT llvm_config)
    message(STATUS "No llvm-config-19: building no LLVM helper")
    return()
endif()
execute_process(COMMAND ${llvm_config} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(llvm LLVM-19 REQUIRED HINTS ${llvm_prefix}/lib)

add_executable(reprise-llvm tools/llvm_helper/main.c tools/llvm_helper/linker.c)
target_include_directories(reprise-llvm SYSTEM PRIVATE ${llvm_prefix}/include)
target_link_libraries(reprise-llvm PRIVATE pure ${llvm})
set_target_properties(reprise-llvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${image}/lib)
