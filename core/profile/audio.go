package profile

var audioProfiles []builtin
