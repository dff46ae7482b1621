# The default archive. The profile comes from a training run, and may vary; the archive follows from it.

set(training ${PROJECT_BINARY_DIR}/training)
set(profile ${image}/lib/classes.profile)
list(TRANSFORM variants REPLACE ".+" "${image}/lib/\\0/classes.jsa" OUTPUT_VARIABLE archive)
list(TRANSFORM variants PREPEND jvm_ OUTPUT_VARIABLE libraries)
set(plain_java ${CMAKE_COMMAND} -E env --unset=JAVA_TOOL_OPTIONS --unset=JDK_JAVA_OPTIONS --unset=_JAVA_OPTIONS
               LC_ALL=C.UTF-8 ${image}/bin/java)
file(MAKE_DIRECTORY ${training})
foreach(variant ${variants})
    list(APPEND dump_commands COMMAND ${plain_java} -${variant} -Xshare:dump)
endforeach()

add_custom_command(
    OUTPUT ${training}/exercise.jar
    COMMAND ${REPRISE_JDK}/bin/javac -d ${training}/classes ${PROJECT_SOURCE_DIR}/training/Exercise.java
    COMMAND ${REPRISE_JDK}/bin/jar --create --file ${training}/exercise.jar --main-class Exercise -C ${training}/classes .
    DEPENDS ${PROJECT_SOURCE_DIR}/training/Exercise.java VERBATIM)
add_custom_command(
    OUTPUT ${profile} ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${profile} ${archive}
    COMMAND ${plain_java} -Xbatch -XX:+TrainOnlyJavaBase -XX:AOTMode=record -XX:AOTConfiguration=${profile} -jar exercise.jar
    ${dump_commands}
    DEPENDS ${libraries} ${training}/exercise.jar ${REPRISE_JDK}/release WORKING_DIRECTORY ${training} VERBATIM)
add_custom_target(default_archive ALL DEPENDS ${archive})
