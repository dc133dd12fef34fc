//! Which certificates are trusted.

use super::every_command_works;
use crate::support::*;
use std::process::Command;
use tempfile::TempDir;

const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";

fn openssl(folder: &TempDir, line: &str) {
    TestEnv::output(
        Command::new("openssl")
            .args(line.split(' '))
            .current_dir(folder),
    )
    .exits(0);
}

/// `own.pem`, with this alternative name, signed by `ca.pem`.
fn signed_for(name: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ext"), format!("subjectAltName={name}")).unwrap();
    openssl(
        &folder,
        &format!("req -x509 {NEW_KEY} -keyout ca.key -out ca.pem -subj /CN=ca -days 2"),
    );
    openssl(
        &folder,
        &format!("req {NEW_KEY} -keyout own.key -out own.csr -subj /CN=redis"),
    );
    openssl(
        &folder,
        "x509 -req -in own.csr -CA ca.pem -CAkey ca.key -set_serial 2 -extfile ext -out own.pem -days 2",
    );
    folder
}

fn config(folder: &TempDir, port: u16) -> String {
    let at = folder.path().display();
    format!(
        "tls-port {port}\ntls-cert-file {at}/own.pem\ntls-key-file {at}/own.key\ntls-ca-cert-file {at}/ca.pem"
    )
}

#[test]
fn a_private_ca_and_a_client_certificate() {
    let (folder, port) = (signed_for("IP:127.0.0.1"), free_port());
    let mut env = TestEnv::on(Server::with(&config(&folder, port)));
    let at = folder.path().display();
    let url = format!("rediss://127.0.0.1:{port}?cert={at}/own.pem&key={at}/own.key");
    env.run(&format!("status --redis {url}"))
        .exits(1)
        .says("not trusted")
        .says("?ca=FILE");
    every_command_works(&mut env, &format!("{url}&ca={at}/ca.pem"));
}

#[test]
fn a_certificate_that_signs_itself_is_trusted_if_it_is_the_one_named() {
    for extension in ["", " -addext subjectAltName=DNS:elsewhere"] {
        let (folder, port) = (signed_for("IP:127.0.0.1"), free_port());
        openssl(
            &folder,
            &format!(
                "req -x509 {NEW_KEY} -keyout own.key -out own.pem -subj /CN=ca -days 2{extension}"
            ),
        );
        let env = TestEnv::on(Server::with(
            &(config(&folder, port) + "\ntls-auth-clients no"),
        ));
        let (url, at) = (
            format!("rediss://127.0.0.1:{port}"),
            folder.path().display(),
        );
        env.ok(&format!("refill --redis {url}?ca={at}/own.pem"));
        env.run(&format!("pop --redis {url}?ca={at}/ca.pem"))
            .exits(1)
            .says("not trusted");
        env.run(&format!("pop --redis {url}?ca={at}/own.key"))
            .exits(2)
            .says("no certificate");

        env.ok(&format!("check --redis {url}?insecure=true"))
            .says("is not verified");
        assert!(
            !env.ok(&format!("check --redis {url}?ca={at}/own.pem"))
                .out
                .contains("is not verified")
        );
    }
}

#[test]
fn a_master_that_is_announced_by_its_address_may_show_the_seeds_name() {
    let folder = signed_for("DNS:localhost");
    let (master_port, sentinel_port) = (free_port(), free_port());
    let with_tls = |port| config(&folder, port) + "\ntls-auth-clients no\ntls-replication yes";
    let env = TestEnv::on(Server::with(&with_tls(master_port)));
    let monitor = format!(
        "sentinel monitor main 127.0.0.1 {master_port} 1\n{}",
        with_tls(sentinel_port)
    );
    let _sentinel = Server::of(&Server::program(), &monitor, &["--sentinel"]);
    let ca = format!("?ca={}/ca.pem", folder.path().display());
    env.ok(&format!(
        "refill --redis rediss+sentinel://localhost:{sentinel_port}/main{ca}"
    ));
    env.run(&format!("pop --redis rediss://127.0.0.1:{master_port}{ca}"))
        .exits(1)
        .says("not valid for name");
}
