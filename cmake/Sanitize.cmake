# A build with AddressSanitizer and UndefinedBehaviorSanitizer. It needs the environment that `./dev sanitize` sets.

# Generated code has none of the marks by which calls through pointers would be checked.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=function)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-O1;-gline-tables-only;${sanitizers}>")
add_compile_definitions(REPRISE_ASSERTIONS)

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(sanitizer_folder ${sanitizer_runtime} DIRECTORY)
add_link_options(${sanitizers} -shared-libsan LINKER:-rpath,${sanitizer_folder})

# The runtime must be a process's first library.
function(sanitize_launchers image)
    file(GLOB launchers ${image}/bin/*)
    list(REMOVE_ITEM launchers ${image}/bin/reprise)
    execute_process(COMMAND patchelf --add-needed ${sanitizer_runtime} ${launchers} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
