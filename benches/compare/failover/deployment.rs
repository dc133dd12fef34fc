//! The servers of each fault. A node counts as down after 5 s.

use crate::support::{Cluster, Sentinel, Server, wait_for};
use rustix::process::Signal;
use std::thread::sleep;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    MasterKilled,
    /// It stays so to the end, which is longer than a reserve lasts.
    MasterFrozen,
    PlannedFailover,
    /// Killed, and back before the sentinel gives it up, with the data of 10 s before.
    OldSnapshot,
    ClusterMasterKilled,
}

impl Fault {
    pub const ALL: [Self; 5] = [
        Self::MasterKilled,
        Self::MasterFrozen,
        Self::PlannedFailover,
        Self::OldSnapshot,
        Self::ClusterMasterKilled,
    ];
}

const DETECTION: Duration = Duration::from_secs(5);
const RESTART: Duration = Duration::from_secs(3);

pub enum Deployment {
    Sentinel(Box<Sentinel>),
    /// With a third master, as a failover needs two to vote for it.
    Cluster {
        cluster: Box<Cluster>,
        _voter: Box<Server>,
    },
}

impl Deployment {
    pub fn start(fault: Fault) -> Self {
        if fault != Fault::ClusterMasterKilled {
            return Self::Sentinel(Sentinel::start().into());
        }
        let cluster = Cluster::start();
        let voter = add_master(&cluster);
        for node in cluster.nodes().chain([&voter]) {
            node.run(&format!(
                "CONFIG SET cluster-node-timeout {}",
                DETECTION.as_millis()
            ));
            node.run("CONFIG SET cluster-replica-no-failover no");
        }
        Self::Cluster {
            cluster: cluster.into(),
            _voter: voter.into(),
        }
    }

    pub fn url(&self) -> String {
        match self {
            Self::Sentinel(group) => group.url(),
            Self::Cluster { cluster, .. } => cluster.url(),
        }
    }

    pub fn spring_settings(&self) -> Vec<String> {
        let settings = match self {
            Self::Sentinel(group) => vec![
                "sentinel.master=main".to_owned(),
                format!("sentinel.nodes=127.0.0.1:{}", group.sentinel.port),
            ],
            Self::Cluster { cluster, .. } => vec![format!(
                "cluster.nodes=127.0.0.1:{}",
                cluster.shards[0][0].port
            )],
        };
        settings
            .iter()
            .map(|setting| format!("--spring.data.redis.{setting}"))
            .collect()
    }

    /// Lets `before` pass, and then strikes. A replica loses its last second of pops first.
    pub fn suffer(&mut self, fault: Fault, before: Duration, key: &str) {
        let nodes = match self {
            Self::Sentinel(group) => &mut group.nodes,
            Self::Cluster { cluster, .. } => {
                let shard = cluster.shard_of(key);
                &mut cluster.shards[shard]
            }
        };
        let [master, replica] = nodes;
        master.run("SAVE");
        sleep(before);
        if fault != Fault::OldSnapshot {
            replica.cut_off();
            sleep(Duration::from_secs(1));
        }
        match fault {
            Fault::MasterKilled | Fault::ClusterMasterKilled => master.process.kill(),
            Fault::MasterFrozen => master.process.signal(Signal::STOP),
            Fault::OldSnapshot => {
                master.process.kill();
                sleep(RESTART);
                master.start_again();
            }
            Fault::PlannedFailover => {
                if let Self::Sentinel(group) = self {
                    group.fail_over();
                }
            }
        }
    }
}

/// It gets one slot, since only a master with a slot has a vote.
fn add_master(cluster: &Cluster) -> Server {
    let master = Server::with("cluster-enabled yes");
    let id: String = master.get("CLUSTER MYID");
    for node in cluster.nodes() {
        master.run(&format!("CLUSTER MEET 127.0.0.1 {}", node.port));
        wait_for("nodes to meet", || {
            node.get::<String>("CLUSTER NODES").contains(&id)
        });
    }
    let is_healthy = || {
        master
            .get::<String>("CLUSTER INFO")
            .contains("cluster_state:ok")
    };
    wait_for("it to learn the slots", is_healthy);
    let owner = &cluster.shards[0][0];
    master.run(&format!(
        "CLUSTER SETSLOT 0 IMPORTING {}",
        owner.get::<String>("CLUSTER MYID")
    ));
    for node in [&master, owner] {
        node.run(&format!("CLUSTER SETSLOT 0 NODE {id}"));
    }
    cluster.settle();
    master
}
