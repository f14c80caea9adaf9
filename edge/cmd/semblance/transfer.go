package main

type transferCommands struct{}
