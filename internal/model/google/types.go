package google

import "encoding/json"

// request is a GenerateContentRequest without its contents.
type request struct {
	SystemInstruction *content `json:"systemInstruction,omitempty"`
	Tools             []tool   `json:"tools,omitempty"`
	ToolConfig        struct {
		Calling struct {
			Mode string `json:"mode"`
		} `json:"functionCallingConfig"`
	} `json:"toolConfig,omitzero"`
	GenerationConfig struct {
		Thinking thinking `json:"thinkingConfig"`
	} `json:"generationConfig,omitzero"`
}

type tool struct {
	Functions []function `json:"functionDeclarations"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"parametersJsonSchema,omitempty"`
}

type thinking struct {
	Budget *int32 `json:"thinkingBudget,omitempty"`
	Level  string `json:"thinkingLevel,omitempty"`
}

type content struct {
	Role  string `json:"role"`
	Parts []part `json:"parts"`
}

// part keeps signatures and arguments as they came: no large integer is rounded,
// and the empty text that a signature can ride on is not dropped.
type part struct {
	Text      *string         `json:"text,omitempty"`
	Thought   bool            `json:"thought,omitempty"`
	Image     *blob           `json:"inlineData,omitempty"`
	Call      *call           `json:"functionCall,omitempty"`
	Response  *response       `json:"functionResponse,omitempty"`
	Signature json.RawMessage `json:"thoughtSignature,omitempty"`
}

type call struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type response struct {
	ID     string            `json:"id,omitempty"`
	Name   string            `json:"name"`
	Result map[string]string `json:"response"`
	Parts  []part            `json:"parts,omitempty"`
}

type blob struct {
	Type string `json:"mimeType"`
	Data string `json:"data"`
}

// chunk is the part of a GenerateContentResponse that matters here.
type chunk struct {
	Candidates []struct {
		Content                     content
		FinishReason, FinishMessage string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  struct {
		PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64
	}
	Error json.RawMessage
}
