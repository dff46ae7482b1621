# A toolchain file for the portable VM on another processor. See docs/portable.md.
# REPRISE_TARGET is aarch64 or riscv64, and REPRISE_TARGET_PREFIX a folder with its libffi and libdeflate.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${REPRISE_TARGET})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES REPRISE_TARGET REPRISE_TARGET_PREFIX)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_C_COMPILER_TARGET ${REPRISE_TARGET}-linux-gnu)
set(CMAKE_ASM_COMPILER_TARGET ${REPRISE_TARGET}-linux-gnu)

# The host's other headers, such as xxHash's, are the same for every processor.
set(CMAKE_C_FLAGS_INIT "-isystem ${REPRISE_TARGET_PREFIX}/include/${REPRISE_TARGET}-linux-gnu")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-L${REPRISE_TARGET_PREFIX}/lib/${REPRISE_TARGET}-linux-gnu")
