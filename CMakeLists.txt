cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    find_program(CMAKE_C_COMPILER NAMES clang-19 clang REQUIRED)
endif()
project(Reprise VERSION 0.1.0 LANGUAGES C ASM)

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
    message(FATAL_ERROR "Reprise needs clang 19 or later, for C23 and guaranteed tail calls.")
endif()

option(REPRISE_ASSERTIONS "Check ASSERT conditions too" OFF)
option(REPRISE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(REPRISE_FUZZ "Build the fuzz targets, and nothing else" OFF)

set(CMAKE_C_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

# Java's arithmetic wraps and never fuses, and the heap is read through many types.
add_compile_options(-Wall -Wextra -Werror -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno
                    -ftls-model=initial-exec -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(_GNU_SOURCE $<$<BOOL:${REPRISE_ASSERTIONS}>:REPRISE_ASSERTIONS>)
add_link_options(-fuse-ld=lld LINKER:--build-id=fast)
include_directories(src)

include(cmake/FindJdk.cmake)

function(collect_sources result)
    list(TRANSFORM ARGN PREPEND src/ OUTPUT_VARIABLE folders)
    list(TRANSFORM folders APPEND /*.[cS] OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

if(REPRISE_FUZZ)
    include(cmake/Fuzz.cmake)
    return()
elseif(REPRISE_SANITIZE)
    include(cmake/Sanitize.cmake)
endif()

# The layers that know nothing of a running VM. Programs that link only these prove it.
collect_sources(pure_sources base classfile layout compiler archive)
set(commit_source ${PROJECT_BINARY_DIR}/commit.c)
add_custom_target(commit BYPRODUCTS ${commit_source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source} -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
add_library(pure STATIC ${pure_sources} ${commit_source})
target_link_libraries(pure PUBLIC m)

# The disassembler is loaded only when it is needed, by its file's name.
find_library(zydis Zydis REQUIRED PATHS /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)
file(REAL_PATH ${zydis} zydis_file)
get_filename_component(zydis_name ${zydis_file} NAME)
target_compile_definitions(pure PRIVATE ZYDIS_LIBRARY="${zydis_name}" PUBLIC REPRISE_VERSION="${PROJECT_VERSION}")

collect_sources(vm_sources object code thread heap sync link interpret jit jdk jvmti observe dump launch)
include(cmake/Image.cmake)
if(CMAKE_CROSSCOMPILING)
    return()
endif()
include(cmake/Archive.cmake)
include(cmake/Llvm.cmake)
include(cmake/Tools.cmake)
include(cmake/Install.cmake)

# Each file is a cmocka program of its own, linked with no VM.
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} pure cmocka)
    target_compile_definitions(${name} PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
endforeach()
