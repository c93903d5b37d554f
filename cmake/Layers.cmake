# add_layer(NAME [USES layer...] [LINKS library...]) builds src/NAME as a library.
# A layer's include path holds only itself and the layers it uses, so reaching into any other
# folder is a build error.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c)
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${view}/${name} SYMBOLIC)
  list(TRANSFORM arg_USES PREPEND mcpassay_)
  add_library(mcpassay_${name} STATIC ${sources})
  target_include_directories(mcpassay_${name} PUBLIC ${view})
  target_link_libraries(mcpassay_${name} PUBLIC ${arg_USES} ${arg_LINKS})
endfunction()

# embed_files(LAYER SYMBOL GLOB) compiles the matching files into `const embedded_file SYMBOL[]`.
function(embed_files layer symbol pattern)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DFILES=${files}" -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(mcpassay_${layer} PRIVATE ${output})
endfunction()
