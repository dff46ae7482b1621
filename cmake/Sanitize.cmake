# A build with AddressSanitizer and UndefinedBehaviorSanitizer. Their reports go to the folder `reports`.

add_library(sanitizer_options SHARED tests/sanitizer_options.c)
target_compile_definitions(sanitizer_options PRIVATE REPORT_PATH="${PROJECT_BINARY_DIR}/reports/report")

# Generated code has none of the marks by which calls through pointers would be checked.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=function)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-O1;-gline-tables-only;${sanitizers}>")
add_compile_definitions(REPRISE_ASSERTIONS)

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(sanitizer_folder ${sanitizer_runtime} DIRECTORY)
add_link_options(${sanitizers} -shared-libsan LINKER:-rpath,${sanitizer_folder})

# Both must come before the C library, and the options first.
function(sanitize_launchers image)
    add_dependencies(vm_shared sanitizer_options)
    file(GLOB launchers ${image}/bin/*)
    list(REMOVE_ITEM launchers ${image}/bin/reprise)
    foreach(library ${sanitizer_runtime} ${PROJECT_BINARY_DIR}/libsanitizer_options.so)
        execute_process(COMMAND patchelf --add-needed ${library} ${launchers} COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
endfunction()
