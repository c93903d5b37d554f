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
  set(arrays "")
  set(rows "")
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER file_${name} array)
    string(APPEND arrays "static const unsigned char ${array}[] = {\n#embed \"${path}\" suffix(,)\n0};\n")
    string(APPEND rows "{\"${name}\", {(const char *)${array}, sizeof ${array} - 1}},\n")
  endforeach()
  set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  file(GENERATE OUTPUT ${output} CONTENT
       "#include \"base/embedded.h\"\n${arrays}const embedded_file ${symbol}[] = {\n${rows}{}};\n")
  target_sources(mcpassay_${layer} PRIVATE ${output})
endfunction()
