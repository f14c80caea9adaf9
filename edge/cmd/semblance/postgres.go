package main

import (
	"context"

	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/store/postgres"
)

type postgresCommands struct {
	Shard shardCommand `cmd:"" help:"Make an empty database the coordinator of others, or give it their new addresses."`
	HNSW  hnswCommand  `cmd:"" name:"hnsw" help:"Give a collection an HNSW index: quicker searches, no longer exact."`
}

type postgresFlag struct {
	Postgres string `required:"" placeholder:"URL" env:"SEMBLANCE_POSTGRES" help:"postgres://user:password@host/name"`
}

type shardCommand struct {
	Shards []string     `arg:"" name:"url" help:"The shards, as both this machine and the coordinator reach them."`
	Where  postgresFlag `embed:""`
}

func (cmd shardCommand) Run(ctx context.Context, c *console.Console) error {
	if err := postgres.Shard(ctx, cmd.Where.Postgres, cmd.Shards); err != nil {
		return err
	}
	return c.Print(map[string]int{"shards": len(cmd.Shards)},
		"the database has %s\n", console.Plural(len(cmd.Shards), "shard"))
}

type hnswCommand struct {
	Collection string       `arg:"" help:"The collection."`
	Off        bool         `help:"Remove the index, so that every search is exact again."`
	Where      postgresFlag `embed:""`
}

func (cmd hnswCommand) Run(ctx context.Context, c *console.Console) error {
	// Opening to read starts no maintenance: the work is done here.
	db, err := postgres.Open(ctx, cmd.Where.Postgres, postgres.Read)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.UseHNSW(ctx, cmd.Collection, !cmd.Off); err != nil {
		return err
	}
	answers := "by HNSW"
	if cmd.Off {
		answers = "exactly"
	}
	return c.Print(map[string]bool{"hnsw": !cmd.Off}, "%s is searched %s\n", cmd.Collection, answers)
}
