use super::{Process, Proxy, codes_in, free_port, wait_for};
use futures_util::TryStreamExt;
use object_store::{ObjectStore, ObjectStoreExt, aws::AmazonS3, aws::AmazonS3Builder};
use std::fs::File;
use std::process::Command;
use tempfile::TempDir;

pub const USER: &str = "pool-test";
pub const PASSWORD: &str = "pool-test-secret";

/// A real MinIO with the bucket `shop`, behind a proxy that can spoil requests.
pub struct Minio {
    pub proxy: Proxy,
    store: AmazonS3,
    runtime: tokio::runtime::Runtime,
    _process: Process,
    _folder: TempDir,
}

impl Minio {
    pub fn start() -> Self {
        let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
        std::fs::create_dir_all(folder.path().join("data/shop")).unwrap();
        let mut command = Command::new("minio");
        command
            .args([
                "server",
                "data",
                "--quiet",
                "--address",
                &format!("127.0.0.1:{port}"),
            ])
            .current_dir(&folder);
        command.envs([
            ("MINIO_ROOT_USER", USER),
            ("MINIO_ROOT_PASSWORD", PASSWORD),
            ("MINIO_BROWSER", "off"),
            ("MINIO_UPDATE", "off"),
        ]);
        let log_path = folder.path().join("log");
        let log = File::create(&log_path).unwrap();
        command
            .env("HOME", folder.path())
            .env("MINIO_CI_CD", "on")
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let mut process = Process(
            command
                .spawn()
                .expect("minio, which `scripts/test --all` installs"),
        );
        wait_for("MinIO to listen", || {
            let log = || std::fs::read_to_string(&log_path).unwrap();
            assert!(!process.has_ended(), "MinIO stopped: {}", log());
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        let store = AmazonS3Builder::new()
            .with_endpoint(format!("http://127.0.0.1:{port}"))
            .with_allow_http(true);
        let store = store
            .with_bucket_name("shop")
            .with_access_key_id(USER)
            .with_secret_access_key(PASSWORD)
            .build()
            .unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        wait_for("MinIO to serve", || {
            runtime.block_on(store.list_with_delimiter(None)).is_ok()
        });
        Self {
            proxy: Proxy::to(port),
            store,
            runtime,
            _process: process,
            _folder: folder,
        }
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("POOL_ARCHIVE", "s3://shop/codes".into()),
            (
                "AWS_ENDPOINT_URL",
                format!("http://127.0.0.1:{}", self.proxy.port),
            ),
            ("AWS_ACCESS_KEY_ID", USER.into()),
            ("AWS_SECRET_ACCESS_KEY", PASSWORD.into()),
            ("AWS_REGION", "us-east-1".into()),
        ]
    }

    /// Lets requests without a login do these actions on the bucket.
    pub fn allow_anyone(&self, actions: &[&str]) {
        let resources = ["arn:aws:s3:::shop", "arn:aws:s3:::shop/*"];
        let statement = serde_json::json!({"Effect": "Allow", "Principal": "*", "Action": actions, "Resource": resources});
        let policy = serde_json::json!({"Version": "2012-10-17", "Statement": [statement]});
        self.put("?policy=", &policy.to_string());
    }

    /// `target` is the part of the URL after the bucket.
    pub fn put(&self, target: &str, body: &str) {
        let mut curl = Command::new("curl");
        curl.args([
            "--fail-with-body",
            "--noproxy",
            "*",
            "--request",
            "PUT",
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
        ])
        .args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"])
        .args(["--user", &format!("{USER}:{PASSWORD}"), "--data", body])
        .arg(format!("http://127.0.0.1:{}/shop{target}", self.proxy.port));
        super::TestEnv::output(&mut curl).exits(0);
    }

    fn paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = self
            .runtime
            .block_on(
                self.store
                    .list(None)
                    .map_ok(|file| file.location.to_string())
                    .try_collect(),
            )
            .unwrap();
        paths.sort();
        paths
    }

    pub fn archived(&self) -> Vec<String> {
        let read = |path: String| {
            self.runtime
                .block_on(async { self.store.get(&path.into()).await?.bytes().await })
                .unwrap()
        };
        self.paths()
            .into_iter()
            .filter(|path| path.ends_with(".parquet"))
            .flat_map(|path| codes_in(read(path), "code"))
            .collect()
    }

    pub fn delete(&self, ending: &str) {
        let path = self
            .paths()
            .into_iter()
            .find(|path| path.ends_with(ending))
            .unwrap();
        self.runtime
            .block_on(self.store.delete(&path.into()))
            .unwrap();
    }
}
