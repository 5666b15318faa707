# Builds the interface files beside a CMakeLists.txt, for tests where ROS's own are not installed.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
foreach(package builtin_interfaces service_msgs std_msgs geometry_msgs)
  find_package(${package} REQUIRED)
  # The ROS wheels export include paths that do not exist.
  set_target_properties(${package}::${package}__rosidl_generator_py
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()
file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${files}
  DEPENDENCIES builtin_interfaces std_msgs geometry_msgs)
ament_package()
