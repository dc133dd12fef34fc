//! Sentinel and Cluster.

use super::{Server, wait_for};
use redis::Value;
use std::collections::HashMap;

pub struct Sentinel {
    /// The master, then its replica.
    pub nodes: [Server; 2],
    pub sentinel: Server,
}

impl Sentinel {
    pub fn start() -> Self {
        let nodes = [Server::start(), Server::start()];
        nodes[1].follow(&nodes[0]);
        let config = format!(
            "sentinel monitor main 127.0.0.1 {} 1\nsentinel down-after-milliseconds main 5000",
            nodes[0].port
        );
        let sentinel = Server::of(&Server::program(), &config, &["--sentinel"]);
        // Redis 6.2 lacks this, and is only slower without it.
        sentinel
            .try_run::<()>("SENTINEL DEBUG INFO-PERIOD 200")
            .ok();
        Self { nodes, sentinel }
    }

    pub fn url(&self) -> String {
        format!("redis+sentinel://127.0.0.1:{}/main", self.sentinel.port)
    }

    /// Promotes the replica. The old master goes on serving until `rejoin`.
    pub fn fail_over(&mut self) {
        let port = self.nodes[1].port;
        wait_for("the sentinel to name the new master", || {
            // It may refuse a failover, or give one up, while it has no fresh news of the replica.
            let master: HashMap<String, String> = self.sentinel.get("SENTINEL MASTER main");
            if master["port"] != port.to_string()
                && !master["flags"].contains("failover_in_progress")
            {
                self.sentinel.try_run::<()>("SENTINEL FAILOVER main").ok();
            }
            self.sentinel
                .get::<(String, u16)>("SENTINEL get-master-addr-by-name main")
                .1
                == port
        });
        self.nodes.swap(0, 1);
    }

    pub fn rejoin(&self) {
        self.nodes[1].follow(&self.nodes[0]);
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.sentinel.folder.path().join("log"))
                .unwrap_or_default();
            log.lines()
                .rev()
                .take(30)
                .for_each(|line| println!("sentinel, latest first: {line}"));
        }
    }
}

/// Two shards, each of a master and then its replica.
pub struct Cluster {
    pub shards: [[Server; 2]; 2],
}

fn id(node: &Server) -> String {
    node.get("CLUSTER MYID")
}

impl Cluster {
    pub fn start() -> Self {
        let node = || {
            Server::with(
                "cluster-enabled yes\ncluster-node-timeout 1500\ncluster-replica-no-failover yes\ncluster-allow-replica-migration no",
            )
        };
        let cluster = Self {
            shards: [[node(), node()], [node(), node()]],
        };
        for (index, [master, _]) in cluster.shards.iter().enumerate() {
            let slots: Vec<String> = (index * 8192..(index + 1) * 8192)
                .map(|slot| slot.to_string())
                .collect();
            master.run(&format!("CLUSTER ADDSLOTS {}", slots.join(" ")));
            master.run(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
        }
        for (index, node) in cluster.nodes().enumerate() {
            cluster
                .nodes()
                .take(index)
                .for_each(|other| node.run(&format!("CLUSTER MEET 127.0.0.1 {}", other.port)));
        }
        for [master, replica] in &cluster.shards {
            wait_for("nodes to meet", || {
                replica
                    .try_run::<()>(&format!("CLUSTER REPLICATE {}", id(master)))
                    .is_ok()
            });
        }
        cluster.settle();
        cluster
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Server> {
        self.shards.iter().flatten()
    }

    pub fn url(&self) -> String {
        self.shards[0][0].url()
    }

    /// Waits until every node agrees on who has which slots, and the replicas are in sync.
    pub fn settle(&self) {
        let view = |node: &Server| {
            let text: String = node.get("CLUSTER NODES");
            let mut lines: Vec<_> = text
                .lines()
                .map(|line| line.split(' ').collect::<Vec<_>>())
                .map(|words| {
                    (
                        words[0].to_owned(),
                        words[3].to_owned(),
                        words[8..].join(" "),
                    )
                })
                .collect();
            lines.sort();
            lines
        };
        let healthy = |node: &Server| {
            node.get::<String>("CLUSTER INFO")
                .contains("cluster_state:ok")
        };
        wait_for("the cluster to agree", || {
            self.nodes()
                .all(|node| healthy(node) && view(node) == view(&self.shards[0][0]))
        });
        self.shards
            .iter()
            .for_each(|[_, replica]| replica.wait_for_sync());
    }

    pub fn shard_of(&self, key: &str) -> usize {
        let moved = self.shards[0][0]
            .try_run::<Value>(&format!("TYPE {key}"))
            .is_err_and(|error| error.code() == Some("MOVED"));
        usize::from(moved)
    }

    pub fn fail_over(&mut self, shard: usize) {
        let [_, replica] = &self.shards[shard];
        replica.run("CLUSTER FAILOVER TAKEOVER");
        replica.run("CONFIG SET masterauth ''");
        self.shards[shard].swap(0, 1);
    }

    /// Moves a key's slot to the other shard, one key at a time.
    pub fn migrate(&self, key: &str) {
        self.migrate_slowly(key, |keys| keys.first().cloned());
    }

    /// `choose` is given the keys that are left on the old node, until it names none.
    pub fn migrate_slowly(&self, key: &str, mut choose: impl FnMut(Vec<String>) -> Option<String>) {
        let shard = self.shard_of(key);
        let (from, to) = (&self.shards[shard][0], &self.shards[1 - shard][0]);
        let slot: u16 = from.get(&format!("CLUSTER KEYSLOT {key}"));
        to.run(&format!("CLUSTER SETSLOT {slot} IMPORTING {}", id(from)));
        from.run(&format!("CLUSTER SETSLOT {slot} MIGRATING {}", id(to)));
        while let Some(key) = choose(from.get(&format!("CLUSTER GETKEYSINSLOT {slot} 100"))) {
            from.run(&format!("MIGRATE 127.0.0.1 {} {key} 0 10000", to.port));
        }
        for node in [to, from] {
            node.run(&format!("CLUSTER SETSLOT {slot} NODE {}", id(to)));
        }
    }
}
