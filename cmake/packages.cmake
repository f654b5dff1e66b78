# What is installed beside the program: the library, the manual, completions and the systemd unit;
# and the .deb.
add_library(wmark SHARED src/library/wmark.cpp)
target_include_directories(wmark PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(wmark PRIVATE wmark_cli)
target_compile_features(wmark INTERFACE cxx_std_17)
set_target_properties(wmark PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wmark)
write_basic_package_version_file(wmark-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS wmark EXPORT wmark)
install(DIRECTORY include/wmark TYPE INCLUDE)
install(EXPORT wmark NAMESPACE wmark:: FILE wmark-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/wmark-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC RENAME copyright)
# As in the checkout, so that the pages' links work.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples deploy TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN *.service EXCLUDE)

# The unit names the wm that is installed with it, whose place is known only then.
set(unit ${PROJECT_BINARY_DIR}/wmark@.service)
install(CODE "set(template \"${PROJECT_SOURCE_DIR}/deploy/wmark@.service\")
              set(unit \"${unit}\")
              set(program \"${CMAKE_INSTALL_BINDIR}/wm\")")
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY "${prefix}")
  if(program MATCHES " ")
    set(program "\"${program}\"")
  endif()
  file(READ "${template}" text)
  string(REPLACE /usr/local/bin/wm "${program}" text "${text}")
  file(WRITE "${unit}" "${text}")
]])
install(FILES ${unit} DESTINATION lib/systemd/system)

# Installs what `wm WORDS` prints, which thus always describes the program that is installed.
function(install_printed words folder name)
  set(file ${PROJECT_BINARY_DIR}/printed-${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:wm>\" ${words} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
install_printed("manual" ${CMAKE_INSTALL_MANDIR}/man1 wm.1)
install_printed("completions bash" ${CMAKE_INSTALL_DATADIR}/bash-completion/completions wm)
install_printed("completions zsh" ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _wm)
install_printed("completions fish" ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d wm.fish)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wmark authors")
set(CPACK_PACKAGE_DESCRIPTION "The wm command, its manual, and the C++ library with its CMake package.")
# Packing then sees the prefix that the package will have, and not a scratch folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack's own list would offer the private copies of Arrow and librdkafka to other packages.
get_target_property(soversion wmark SOVERSION)
file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libwmark ${soversion} wmark (= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
include(CPack)
