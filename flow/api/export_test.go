package api

var NewHandler = newHandler
