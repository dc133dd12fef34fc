//! Connecting to each provider's buckets, with the settings in its usual environment variables.

use super::store::Client;
use crate::job::{Bucket, Service};
use axum::http::{HeaderMap, HeaderValue};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, S3ConditionalPut};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::{
    ClientConfigKey, ClientOptions, PutMode, Result, RetryConfig, path::Path, prefix::PrefixStore,
};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

/// A store that speaks S3's protocol, but has a header of its own for create-if-absent.
struct Dialect {
    forbid_overwrite: &'static str,
    /// For each setting, the variables that may hold it.
    key_id: &'static [&'static str],
    secret: &'static [&'static str],
    token: &'static [&'static str],
    region: &'static [&'static str],
    endpoint: &'static [&'static str],
    /// What comes before and after the region in its endpoint's name.
    around_region: (&'static str, &'static str),
}

const OSS: Dialect = Dialect {
    forbid_overwrite: "x-oss-forbid-overwrite",
    key_id: &["OSS_ACCESS_KEY_ID", "ALIBABA_CLOUD_ACCESS_KEY_ID"],
    secret: &["OSS_ACCESS_KEY_SECRET", "ALIBABA_CLOUD_ACCESS_KEY_SECRET"],
    token: &["OSS_SESSION_TOKEN", "ALIBABA_CLOUD_SECURITY_TOKEN"],
    region: &["OSS_REGION"],
    endpoint: &["OSS_ENDPOINT"],
    around_region: ("oss-", ".aliyuncs.com"),
};

const COS: Dialect = Dialect {
    forbid_overwrite: "x-cos-forbid-overwrite",
    key_id: &["COS_SECRET_ID", "TENCENTCLOUD_SECRET_ID"],
    secret: &["COS_SECRET_KEY", "TENCENTCLOUD_SECRET_KEY"],
    token: &["COS_SESSION_TOKEN", "TENCENTCLOUD_SESSION_TOKEN"],
    region: &["COS_REGION", "TENCENTCLOUD_REGION"],
    endpoint: &["COS_ENDPOINT"],
    around_region: ("cos.", ".myqcloud.com"),
};

pub fn connect(bucket: &Bucket) -> Result<Client> {
    let name = &bucket.name;
    check_variables(bucket.service)?;
    let whole: Client = match bucket.service {
        Service::S3 => s3(name)?,
        Service::AlibabaOss => OSS.connect(name)?,
        Service::TencentCos => COS.connect(name)?,
        Service::Google => google(name)?,
        Service::Azure => azure(name)?,
    };
    Ok(Arc::new(PrefixStore::new(
        whole,
        Path::parse(&bucket.prefix)?,
    )))
}

/// How to ask for create-if-absent. A dialect's header goes with every request.
pub fn create_mode(service: Service) -> PutMode {
    match service {
        Service::AlibabaOss | Service::TencentCos => PutMode::Overwrite,
        Service::S3 | Service::Google | Service::Azure => PutMode::Create,
    }
}

/// object_store would panic at these, or quote a key that was put where its file's path belongs.
fn check_variables(service: Service) -> Result<()> {
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let fault = if !is_setting(service, &name) {
            continue;
        } else if value.contains("PRIVATE KEY") {
            "holds a key, not the path of a file"
        } else if value.contains(char::is_control)
            || (name.contains("ENDPOINT") && value.contains(' '))
        {
            "has a line break or a space in it, perhaps at its end"
        } else {
            continue;
        };
        return Err(bad_variable(format!("{name} {fault}")));
    }
    Ok(())
}

/// Other programs have variables with the same prefixes. One of Google's is a whole JSON file.
fn is_setting(service: Service, name: &str) -> bool {
    let key = name.to_ascii_lowercase();
    let is_of = |dialect: Dialect| {
        [
            dialect.key_id,
            dialect.secret,
            dialect.token,
            dialect.region,
            dialect.endpoint,
        ]
        .concat()
        .contains(&name)
    };
    match service {
        Service::S3 => {
            key.starts_with("aws_")
                && key.parse::<AmazonS3ConfigKey>().is_ok()
                && !key.contains("certificate")
        }
        Service::AlibabaOss => is_of(OSS),
        Service::TencentCos => is_of(COS),
        Service::Google => {
            key.starts_with("google_")
                && key
                    .parse()
                    .is_ok_and(|key: GoogleConfigKey| key != GoogleConfigKey::ServiceAccountKey)
        }
        Service::Azure => key.starts_with("azure_storage_"),
    }
}

fn retry() -> RetryConfig {
    RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(10),
        ..RetryConfig::default()
    }
}

fn is_plain_http(endpoint: Option<String>) -> bool {
    endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"))
}

fn s3(bucket: &str) -> Result<Client> {
    let mut builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_conditional_put(S3ConditionalPut::ETagMatch)
        .with_retry(retry());
    for key in [AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint] {
        if is_plain_http(builder.get_config_value(&key)) {
            builder = builder.with_allow_http(true);
        }
    }
    Ok(Arc::new(builder.build()?))
}

fn google(bucket: &str) -> Result<Client> {
    let mut builder = GoogleCloudStorageBuilder::from_env()
        .with_bucket_name(bucket)
        .with_retry(retry());
    if is_plain_http(builder.get_config_value(&GoogleConfigKey::BaseUrl)) {
        builder = builder.with_config(GoogleConfigKey::Client(ClientConfigKey::AllowHttp), "true");
    }
    Ok(Arc::new(builder.build()?))
}

fn azure(container: &str) -> Result<Client> {
    let mut builder = MicrosoftAzureBuilder::from_env()
        .with_url(format!("az://{container}"))
        .with_retry(retry());
    // The names that Azure's own tools use, where object_store has others.
    for (key, name) in [
        (AzureConfigKey::AccountName, "AZURE_STORAGE_ACCOUNT"),
        (AzureConfigKey::AccessKey, "AZURE_STORAGE_KEY"),
    ] {
        if let (None, Some(value)) = (builder.get_config_value(&key), variable(&[name])) {
            builder = builder.with_config(key, value);
        }
    }
    let connection_string = variable(&["AZURE_STORAGE_CONNECTION_STRING"]).unwrap_or_default();
    for (key, value) in azure_settings(&connection_string) {
        builder = builder.with_config(key, value);
    }
    if is_plain_http(builder.get_config_value(&AzureConfigKey::Endpoint)) {
        builder = builder.with_allow_http(true);
    }
    Ok(Arc::new(builder.build()?))
}

fn azure_settings(connection_string: &str) -> Vec<(AzureConfigKey, String)> {
    let part = |name: &str| {
        let mut parts = connection_string
            .split(';')
            .filter_map(|part| part.split_once('='));
        parts
            .find(|(own, _)| own.trim() == name)
            .map(|(_, value)| value.trim().to_owned())
    };
    let in_endpoint = || {
        Some(
            part("BlobEndpoint")?
                .split_once("://")?
                .1
                .split('.')
                .next()?
                .to_owned(),
        )
    };
    let account = part("AccountName").or_else(in_endpoint);
    // Azure in China has a suffix of its own.
    let usual_endpoint = || {
        Some(format!(
            "https://{}.blob.{}",
            account.as_ref()?,
            part("EndpointSuffix")?
        ))
    };
    let settings = [
        (
            AzureConfigKey::Endpoint,
            part("BlobEndpoint").or_else(usual_endpoint),
        ),
        (AzureConfigKey::AccountName, account),
        (AzureConfigKey::AccessKey, part("AccountKey")),
        (AzureConfigKey::SasKey, part("SharedAccessSignature")),
    ];
    settings
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .collect()
}

impl Dialect {
    fn connect(&self, bucket: &str) -> Result<Client> {
        let (region, endpoint) = (variable(self.region), variable(self.endpoint));
        let place = self
            .place(bucket, region, endpoint)
            .ok_or_else(|| missing(self.region))?;
        let mut headers = HeaderMap::new();
        headers.insert(self.forbid_overwrite, HeaderValue::from_static("true"));
        let mut builder = AmazonS3Builder::new()
            .with_client_options(ClientOptions::new().with_default_headers(headers))
            .with_access_key_id(variable(self.key_id).ok_or_else(|| missing(self.key_id))?)
            .with_secret_access_key(variable(self.secret).ok_or_else(|| missing(self.secret))?)
            .with_bucket_name(bucket)
            .with_region(place.region)
            .with_allow_http(place.url.starts_with("http://"))
            .with_virtual_hosted_style_request(place.has_bucket)
            .with_endpoint(place.url)
            .with_disable_bulk_delete(true)
            .with_retry(retry());
        if let Some(token) = variable(self.token) {
            builder = builder.with_token(token);
        }
        Ok(Arc::new(builder.build()?))
    }

    /// Either the region or the provider's endpoint is enough.
    fn place(
        &self,
        bucket: &str,
        region: Option<String>,
        endpoint: Option<String>,
    ) -> Option<Place> {
        let (before, after) = self.around_region;
        let region = region.map(|region| region.trim_start_matches(before).to_owned());
        let endpoint = endpoint.or_else(|| Some(format!("{before}{}{after}", region.as_ref()?)))?;
        let (scheme, host) = endpoint.split_once("://").unwrap_or(("https", &endpoint));
        let host = host.trim_end_matches('/');
        let host = host.strip_prefix(&format!("{bucket}.")).unwrap_or(host);
        let region_in_host = || {
            Some(
                host.split_once(before)?
                    .1
                    .strip_suffix(after)?
                    .trim_end_matches("-internal")
                    .to_owned(),
            )
        };
        // Both providers want the bucket in the host's name, which an IP address can't have.
        let has_bucket = host.split(':').next()?.parse::<IpAddr>().is_err();
        Some(Place {
            region: region.or_else(region_in_host)?,
            url: match has_bucket {
                true => format!("{scheme}://{bucket}.{host}"),
                false => format!("{scheme}://{host}"),
            },
            has_bucket,
        })
    }
}

struct Place {
    region: String,
    url: String,
    has_bucket: bool,
}

/// The first of these that is set.
fn variable(names: &[&str]) -> Option<String> {
    let values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.into_iter().find(|value| !value.is_empty())
}

fn missing(names: &[&str]) -> object_store::Error {
    bad_variable(format!("{} is not set", names[0]))
}

fn bad_variable(fault: String) -> object_store::Error {
    object_store::Error::Generic {
        store: "bucket",
        source: fault.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_or_an_endpoint_in_any_usual_form_leads_to_the_bucket() {
        let public = "https://b.oss-cn-hangzhou.aliyuncs.com";
        for (dialect, region, endpoint, url) in [
            (OSS, Some("cn-hangzhou"), None, public),
            (OSS, Some("oss-cn-hangzhou"), None, public),
            (OSS, None, Some("oss-cn-hangzhou.aliyuncs.com"), public),
            (
                OSS,
                None,
                Some("https://b.oss-cn-hangzhou.aliyuncs.com/"),
                public,
            ),
            (
                OSS,
                None,
                Some("http://oss-cn-hangzhou-internal.aliyuncs.com"),
                "http://b.oss-cn-hangzhou-internal.aliyuncs.com",
            ),
            (
                COS,
                Some("cn-hangzhou"),
                None,
                "https://b.cos.cn-hangzhou.myqcloud.com",
            ),
        ] {
            let place = dialect
                .place("b", region.map(Into::into), endpoint.map(Into::into))
                .unwrap();
            assert_eq!(
                (place.region.as_str(), place.url.as_str()),
                ("cn-hangzhou", url)
            );
        }
        assert!(COS.place("b", None, None).is_none());
    }

    #[test]
    fn a_connection_string_gives_the_account_and_the_endpoint_in_any_order() {
        let endpoint = "https://shop.blob.core.chinacloudapi.cn";
        for text in [
            "EndpointSuffix=core.chinacloudapi.cn;AccountName=shop;AccountKey=a2V5==".to_owned(),
            format!("BlobEndpoint={endpoint};SharedAccessSignature=a2V5=="),
        ] {
            let values: Vec<_> = azure_settings(&text)
                .into_iter()
                .map(|(_, value)| value)
                .collect();
            assert_eq!(values, [endpoint, "shop", "a2V5=="]);
        }
    }
}
