package profile

var videoProfiles []builtin
