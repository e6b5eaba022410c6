import { DATA_URL } from "../formats/body/data-url.js";
import { isObject, type Json } from "../formats/json.js";
import { withoutQuery } from "../formats/recognise.js";

const IMAGE_REFERENCE = /<image:[0-9a-fA-F]{32}>/g;
const URL_WITH_QUERY = /\bhttps?:\/\/[^\s"'<>?]+(?:\?[^\s"'<>()]*[^\s"'<>().,;:!?])?/gi;
const SIGNATURE = /[?&;](?:[\w-]*signature|sig)=/i;
const IMAGE_FILE = /\.(?:png|jpe?g|gif|webp|avif|heic|bmp|tiff?|svg)$/i;
const ANY_FILE = /\.[a-z]\w{1,3}$/i;
/** Where the vendors put the picture in a part whose type is `image` or `input_image`. */
const PICTURE_FIELDS = ["url", "uri", "data", "source", "image"];

/** Image bytes are never stored, and a reference or a signed URL is made anew for each call: none is part of a question. */
export function withoutImages(text: string): string {
  if (DATA_URL.test(text)) return "<image>";
  const plain = text.includes("<image:") ? text.replace(IMAGE_REFERENCE, "<image>") : text;
  return plain.includes("://") ? plain.replace(URL_WITH_QUERY, unsigned) : plain;
}

/** Each host signs in its own way, so any query may sign an image file. A signed address with no extension may be one. */
function unsigned(url: string): string {
  const address = withoutQuery(url);
  if (address === url) return url;
  if (IMAGE_FILE.test(address)) return "<image>";
  if (!SIGNATURE.test(url)) return url;
  return ANY_FILE.test(address) ? address : "<image>";
}

export function mayHoldImagePart(canonicalJson: string): boolean {
  return /"image_url":|"type":"(?:input_)?image"/.test(canonicalJson);
}

/** The value with `<image>` in place of the picture in each image part, whatever its URL looks like. */
export function withoutImageParts(root: Json): Json {
  return JSON.parse(JSON.stringify(root, withoutPicture));
}

function isImagePart(value: Json): boolean {
  return isObject(value) && (value.type === "image" || value.type === "input_image");
}

function withoutPicture(this: Json, key: string, value: Json): Json {
  if (key === "image_url" && isObject(value)) return { ...value, url: "<image>" };
  const isPicture = key === "image_url" || (PICTURE_FIELDS.includes(key) && isImagePart(this));
  return isPicture && value !== null ? "<image>" : value;
}
