# Each faults/NAME.c defines the table NAME_faults; a new file needs no other change.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB tables CONFIGURE_DEPENDS faults/*.c)
list(TRANSFORM tables REPLACE ".*/(.*)\\.c$" "TABLE(\\1_faults)" OUTPUT_VARIABLE table_names)
list(JOIN table_names " " table_names)
file(CONFIGURE OUTPUT fault_tables.h CONTENT "#define FAULT_TABLES ${table_names}\n")

add_executable(mcpassay_server ${sources} ${tables})
set_target_properties(mcpassay_server PROPERTIES OUTPUT_NAME mcpassay-server)
target_include_directories(mcpassay_server PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mcpassay_server PRIVATE mcpassay_codec PkgConfig::EVENT)
embed_files(server embedded_catalogue tests/server/catalogue.json)
