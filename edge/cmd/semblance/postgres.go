package main

import (
	"github.com/semblance/semblance/edge/store/postgres"
)

type postgresCommands struct {
	Shard shardCommand `cmd:"" help:"Make an empty database the coordinator of others, or give it their new addresses."`
	HNSW  hnswCommand  `cmd:"" name:"hnsw" help:"Give a collection an HNSW index: plain searches become quicker, and no longer exact."`
}

type postgresFlag struct {
	Postgres string `required:"" placeholder:"URL" env:"SEMBLANCE_POSTGRES" help:"The database, as postgres://user:password@host/database."`
}

type shardCommand struct {
	Shards []string     `arg:"" name:"url" help:"The databases that are to hold the items, as both this machine and the coordinator reach them."`
	Where  postgresFlag `embed:""`
}

func (cmd shardCommand) Run(c *console) error {
	if err := postgres.Shard(c, cmd.Where.Postgres, cmd.Shards); err != nil {
		return err
	}
	return c.print(map[string]int{"shards": len(cmd.Shards)}, "the database has %s\n", plural(len(cmd.Shards), "shard"))
}

type hnswCommand struct {
	Collection string       `arg:"" help:"The collection."`
	Off        bool         `help:"Remove the index, so that every search is exact again."`
	Where      postgresFlag `embed:""`
}

func (cmd hnswCommand) Run(c *console) error {
	db, err := postgres.Open(c, cmd.Where.Postgres, postgres.Read) // the work is done here, not in the background
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.UseHNSW(c, cmd.Collection, !cmd.Off); err != nil {
		return err
	}
	answers := "by HNSW"
	if cmd.Off {
		answers = "exactly"
	}
	return c.print(map[string]bool{"hnsw": !cmd.Off}, "%s is searched %s\n", cmd.Collection, answers)
}
