package migrate

var MessageOf = messageOf
