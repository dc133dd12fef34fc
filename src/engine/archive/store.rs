//! A folder or a bucket, behind blocking calls.

use super::outage::{self, Size};
use crate::error::{Error, ErrorKind, Result};
use crate::job::Location;
use crate::lock;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, future::select, stream};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, S3ConditionalPut};
use object_store::{
    ClientConfigKey, GetOptions, GetRange, ObjectStore, ObjectStoreExt, PutMode, RetryConfig,
    local::LocalFileSystem, path::Path, prefix::PrefixStore,
};
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use tokio::runtime::Runtime;

/// A hung mount must not hang the refill.
const IO_TIMEOUT: Duration = Duration::from_secs(120);
/// Each read of a folder takes a thread, and has no round trip to hide.
const FILES_AT_ONCE: usize = 2;
const OBJECTS_AT_ONCE: usize = 16;
/// A write of up to this many bytes is quick on any working link.
const SMALL_WRITE: usize = 1 << 20;
/// How long a thread that has read or written a file waits for more.
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(1);

pub(super) type Client = Arc<dyn ObjectStore>;

#[derive(Clone)]
pub struct Store {
    pub location: Location,
    /// Replaced if its connections turn out to be dead.
    client: Arc<Mutex<Client>>,
}

#[derive(Default)]
pub struct Listing {
    /// Names and sizes.
    pub files: Vec<(String, u64)>,
    pub folders: Vec<String>,
}

pub fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let built = RUNTIME.get_or_init(|| {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_keep_alive(IDLE_THREAD_LIFE)
            .enable_all()
            .build()
    });
    built
        .as_ref()
        .map_err(|cause| Error::unreachable(format!("cannot start a thread: {cause}")))
}

impl Store {
    /// `None` for a folder that does not exist.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        let client: Client = match location {
            Location::Folder(path) => {
                if !path.try_exists().map_err(|cause| failed(location, cause))? {
                    return Ok(None);
                } else if !path.is_dir() {
                    let fact = format!("the archive \"{location}\" is a file, not a folder");
                    return Err(Error::input(fact));
                }
                let folder = LocalFileSystem::new_with_prefix(path);
                Arc::new(
                    folder
                        .map_err(|cause| failed(location, cause))?
                        .with_fsync(true),
                )
            }
            Location::S3 { bucket, prefix } => s3(bucket, prefix).map_err(|cause| {
                Error::input(format!("cannot use \"{location}\": {cause}"))
                    .hint("Check the AWS_* settings.")
                    .caused_by(cause)
            })?,
        };
        Ok(Some(Self {
            location: location.clone(),
            client: Arc::new(Mutex::new(client)),
        }))
    }

    fn client(&self) -> Client {
        lock(&self.client).clone()
    }

    /// Waits for a request that is safe to send twice.
    fn request<T>(
        &self,
        size: Size,
        send: impl AsyncFn(Client) -> object_store::Result<T>,
    ) -> Result<T> {
        self.wait(self.resending(size, send))
    }

    /// A request that hangs is sent again on a new connection, as soon as the bucket answers there.
    async fn resending<T>(
        &self,
        size: Size,
        send: impl AsyncFn(Client) -> object_store::Result<T>,
    ) -> object_store::Result<T> {
        let Location::S3 { bucket, prefix } = &self.location else {
            return send(self.client()).await;
        };
        let second_try = async {
            let client = outage::wait_to_resend(size, || s3(bucket, prefix)).await?;
            *lock(&self.client) = client.clone();
            send(client).await
        };
        let first_try = send(self.client());
        select(pin!(first_try), pin!(second_try))
            .await
            .factor_first()
            .0
    }

    fn wait<T>(&self, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        let done = runtime()?.block_on(async { tokio::time::timeout(IO_TIMEOUT, work).await });
        done.map_err(|cause| failed(&self.location, cause))?
            .map_err(|cause| failed(&self.location, cause))
    }

    pub fn list(&self, folder: &str) -> Result<Listing> {
        let folder = Path::from(folder);
        let found = self.request(Size::Small, async |client| {
            client.list_with_delimiter(Some(&folder)).await
        })?;
        let name = |path: &Path| path.filename().unwrap_or_default().to_owned();
        let mut listing = Listing {
            files: found
                .objects
                .iter()
                .map(|file| (name(&file.location), file.size))
                .collect(),
            folders: found.common_prefixes.iter().map(name).collect(),
        };
        listing.files.sort();
        listing.folders.sort();
        Ok(listing)
    }

    pub fn get(&self, path: &str) -> Result<Option<Bytes>> {
        self.request(Size::Large, async |_| self.fetch(path, None).await)
    }

    /// Reads several files, or only their last `tail` bytes.
    pub fn get_all(&self, paths: &[String], tail: Option<u64>) -> Result<Vec<Option<Bytes>>> {
        let at_once = match self.location {
            Location::Folder(_) => FILES_AT_ONCE,
            Location::S3 { .. } => OBJECTS_AT_ONCE,
        };
        self.request(Size::Large, async |_| {
            let reads = paths
                .iter()
                .map(|path| self.fetch(path, tail.map(GetRange::Suffix)));
            stream::iter(reads).buffered(at_once).try_collect().await
        })
    }

    async fn fetch(
        &self,
        path: &str,
        range: Option<GetRange>,
    ) -> object_store::Result<Option<Bytes>> {
        let options = GetOptions {
            range,
            ..GetOptions::default()
        };
        let open = async |client: Client| client.get_opts(&Path::from(path), options.clone()).await;
        // However large the file, its answer should begin at once.
        match self.resending(Size::Small, open).await {
            Ok(found) => found.bytes().await.map(Some),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Publishes a file whole and durably, unless the name is taken. Returns whether the file
    /// there is this one. Callers that race put a random id in it.
    pub fn create(&self, path: &str, bytes: Bytes) -> Result<bool> {
        let to = Path::from(path);
        let size = if bytes.len() <= SMALL_WRITE {
            Size::Small
        } else {
            Size::Large
        };
        let created = self.request(size, async |client| {
            match client
                .put_opts(&to, bytes.clone().into(), PutMode::Create.into())
                .await
            {
                Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                other => other.map(|_| true),
            }
        })?;
        // On S3, a retry of our own write reports that the name is taken.
        Ok(created || self.get(path)? == Some(bytes))
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.wait(self.client().rename(&Path::from(from), &Path::from(to)))
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.wait(self.client().delete(&Path::from(path)))
    }
}

fn s3(bucket: &str, prefix: &str) -> object_store::Result<Client> {
    let retry = RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(10),
        ..RetryConfig::default()
    };
    let mut builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_conditional_put(S3ConditionalPut::ETagMatch)
        .with_retry(retry);
    let endpoints = [AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint]
        .map(|key| builder.get_config_value(&key));
    if endpoints
        .iter()
        .flatten()
        .any(|endpoint| endpoint.starts_with("http://"))
    {
        builder = builder.with_config(
            AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp),
            "true",
        );
    }
    Ok(Arc::new(PrefixStore::new(
        builder.build()?,
        Path::parse(prefix)?,
    )))
}

/// Whether a store has failed, or has not answered.
pub fn is_outage(error: &Error) -> bool {
    let has_failed = error.cause_of_type::<object_store::Error>().is_some();
    let has_timed_out = error
        .cause_of_type::<tokio::time::error::Elapsed>()
        .is_some();
    error.kind() == ErrorKind::Unreachable && (has_failed || has_timed_out)
}

pub fn failed(
    location: &Location,
    cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
) -> Error {
    let cause = cause.into();
    // S3 appends an XML document, which may name the credentials. Only its code is shown.
    let text = cause.to_string();
    let summary = text.split("<?xml").next().unwrap_or_default().trim_end();
    let after_tag = text.split("<Code>").nth(1).unwrap_or_default();
    let code = after_tag.split('<').next().unwrap_or_default();
    let way_out = match location {
        Location::Folder(_) => "Check the disk's free space and the folder's permissions.",
        Location::S3 { .. } => "Check that the bucket exists, and the AWS_* settings.",
    };
    Error::unreachable(format!("the archive \"{location}\" failed: {summary} {code}").trim_end())
        .hint(way_out)
        .caused_by(cause)
}
