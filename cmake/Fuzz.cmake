# The fuzz targets, for a build folder of their own; tests/fuzz/run.sh makes it. There is no VM in them.

add_compile_options(-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -ffunction-sections)
add_compile_definitions(REPRISE_ASSERTIONS REPRISE_VERSION="${PROJECT_VERSION}" ZYDIS_LIBRARY="")
include_directories(SYSTEM ${REPRISE_JDK}/include ${REPRISE_JDK}/include/linux)

set(wrapped fopen rename exit bytes_map_file bytes_map_descriptor)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_link_options(-fsanitize=fuzzer,address,undefined LINKER:--gc-sections ${wrapped})

foreach(layer base classfile archive compiler)
    collect_sources(sources ${layer})
    add_library(${layer} STATIC ${sources})
endforeach()
add_library(control STATIC src/jit/control/commands.c src/jit/control/directives.c src/jit/control/directive_parser.c
            src/jit/control/method_pattern.c src/jit/control/options.c)
add_library(launch STATIC src/launch/options.c src/launch/option_sources.c)
add_library(requests STATIC src/observe/attach_request.c src/jdk/command_words.c)

function(add_fuzz_target name)
    add_executable(fuzz_${name} tests/fuzz/${name}.c tests/fuzz/harness.c)
    target_link_libraries(fuzz_${name} ${ARGN} classfile base m)
endfunction()

add_fuzz_target(class_file)
add_fuzz_target(archive archive compiler)
add_fuzz_target(training archive)
add_fuzz_target(replay compiler)
add_fuzz_target(options launch control compiler)
add_fuzz_target(directives control compiler)
add_fuzz_target(attach requests)
