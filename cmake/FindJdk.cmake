# Sets REPRISE_JDK to a stock JDK 25: the one given, else JAVA_HOME's, else one from the system's folders.

set(image_script ${PROJECT_SOURCE_DIR}/tools/image/reprise-image)
set(REPRISE_JDK "" CACHE PATH "The stock JDK 25 that the image is made from")

execute_process(COMMAND sh ${image_script} find "${REPRISE_JDK}" OUTPUT_VARIABLE found_jdk
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT found_jdk)
    message(FATAL_ERROR "Reprise needs a JDK 25. Set REPRISE_JDK to one, or run ./dev build, which installs one.")
elseif(NOT EXISTS ${found_jdk}/include/jni.h)
    message(FATAL_ERROR "${found_jdk} is not a whole JDK: it lacks include/jni.h.")
endif()
set_property(CACHE REPRISE_JDK PROPERTY VALUE ${found_jdk})
message(STATUS "Using the JDK at ${REPRISE_JDK}")

# An update of the JDK lays the image out again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${REPRISE_JDK}/release)
