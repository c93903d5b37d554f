//! An ordinary server on the Rust SDK. Usage: server stdio | http PORT

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::handler::server::tool::InputResponses as Answers;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use rmcp::{prompt, prompt_handler, prompt_router, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct Text {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Operands {
    a: f64,
    b: f64,
}

#[derive(Serialize, JsonSchema)]
struct Total {
    sum: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

#[derive(Deserialize, JsonSchema)]
struct Steps {
    #[schemars(range(min = 1, max = 50))]
    steps: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Code {
    code: String,
}

#[derive(Deserialize, JsonSchema)]
struct Person {
    name: String,
}
rmcp::elicit_safe!(Person);

fn greeting(name: Option<&str>) -> CallToolResponse {
    let text = format!("Hello, {}", name.unwrap_or("stranger"));
    CallToolResult::success(vec![ContentBlock::text(text)]).into()
}

#[derive(Clone)]
struct Notes {
    today: Arc<Mutex<String>>,
}

#[tool_router]
impl Notes {
    #[tool(description = "Repeat a text", annotations(read_only_hint = true))]
    fn echo(&self, Parameters(Text { text }): Parameters<Text>) -> String {
        text
    }

    #[tool(description = "Add two numbers", annotations(read_only_hint = true))]
    fn add(&self, Parameters(Operands { a, b }): Parameters<Operands>) -> Json<Total> {
        Json(Total { sum: a + b })
    }

    #[tool(
        description = "Tell the weather in a region",
        annotations(read_only_hint = true)
    )]
    fn forecast(&self, Parameters(Place { region }): Parameters<Place>) -> String {
        format!("Sunny in {region}")
    }

    #[tool(
        description = "Count, and report each step",
        annotations(read_only_hint = true)
    )]
    async fn count(
        &self,
        Parameters(Steps { steps }): Parameters<Steps>,
        context: RequestContext<RoleServer>,
    ) -> Result<String, String> {
        let steps = steps.unwrap_or(3).clamp(1, 50);
        for step in 1..=steps {
            tokio::select! {
                _ = context.ct.cancelled() => return Err("Cancelled".into()),
                _ = tokio::time::sleep(Duration::from_millis(10)) => {}
            }
            if let Some(token) = context.meta.get_progress_token() {
                let progress = ProgressNotificationParam::new(token, step.into());
                let _ = context
                    .peer
                    .notify_progress(progress.with_total(steps.into()))
                    .await;
            }
        }
        Ok(format!("Counted to {steps}"))
    }

    #[tool(
        description = "Ask for a name and greet it",
        annotations(read_only_hint = true)
    )]
    async fn greet(
        &self,
        Answers(answers): Answers,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let question = "What is your name?";
        // The SDK has one way to ask for each era.
        if context.protocol_version() < Some(ProtocolVersion::V_2026_07_28) {
            let person = context.peer.elicit::<Person>(question).await.ok().flatten();
            return Ok(greeting(person.as_ref().map(|person| person.name.as_str())));
        }
        if let Some(answer) = answers.unwrap_or_default().get("who") {
            return Ok(greeting(answer["content"]["name"].as_str()));
        }
        let form = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: question.into(),
            requested_schema: ElicitationSchema::builder()
                .required_string("name")
                .build()
                .map_err(|cause| ErrorData::internal_error(cause, None))?,
        };
        let who = InputRequest::Elicitation(ElicitRequest::new(form));
        Ok(InputRequiredResult::from_input_requests([("who".into(), who)].into()).into())
    }

    #[tool(description = "Replace today's note")]
    fn save_note(&self, Parameters(Text { text }): Parameters<Text>) -> String {
        *self.today.lock().unwrap() = text;
        "Saved".into()
    }
}

#[prompt_router]
impl Notes {
    #[prompt(description = "Ask for a code review")]
    async fn review(&self, Parameters(Code { code }): Parameters<Code>) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(
            Role::User,
            format!("Review this code: {code}"),
        )]
    }
}

#[tool_handler]
#[prompt_handler]
impl ServerHandler for Notes {
    fn get_info(&self) -> ServerConfig {
        let features = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources();
        ServerConfig::new(features.enable_prompts().build())
            .with_server_info(Implementation::new("interop-rust", "1.0.0"))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let today = Resource::new("notes://today", "today").with_mime_type("text/plain");
        Ok(ListResourcesResult::with_all_items(vec![today]))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let topic = ResourceTemplate::new("notes://topics/{topic}", "topic");
        Ok(ListResourceTemplatesResult::with_all_items(vec![topic]))
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let text = match uri.strip_prefix("notes://topics/") {
            Some(topic) => format!("No notes on {topic}"),
            None if uri == "notes://today" => self.today.lock().unwrap().clone(),
            None => {
                let data = serde_json::json!({ "uri": uri });
                return Err(ErrorData::resource_not_found("No such note", Some(data)));
            }
        };
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri)]).into())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let today = Arc::new(Mutex::new("Nothing yet.".into()));
    let notes = Notes { today };
    let Some(port) = std::env::args().nth(2) else {
        notes
            .serve(rmcp::transport::stdio())
            .await?
            .waiting()
            .await?;
        return Ok(());
    };
    let sessions = Arc::new(LocalSessionManager::default());
    let service =
        StreamableHttpService::new(move || Ok(notes.clone()), sessions, Default::default());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    Ok(axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?)
}
