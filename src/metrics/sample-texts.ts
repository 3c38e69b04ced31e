import type { TextPair } from "./metric.js";

// All model-written. They are fixed, so that a model is converted and checked alike whatever it first scores.

const pair = (source: string, translation: string): TextPair => ({ source, translation });
const group = (source: string, translations: string[]) => translations.map((text) => pair(source, text));

/** What a model's activations are measured on: many scripts, directions and kinds of text, right and wrong. */
export const SMOOTHING_PAIRS = [
  pair(
    "The city council voted 7–2 on Tuesday to close the old bridge, despite protests from shop owners. Repairs will cost $4.5 million.",
    "Der Stadtrat stimmte am Dienstag mit 7:2 für die Schließung der alten Brücke, trotz Protesten der Ladenbesitzer. Die Reparatur kostet 4,5 Millionen Dollar.",
  ),
  pair("lol i can't believe you actually did that!! #fail", "mdr je ne peux pas croire que tu as fait ça !! #échec"),
  pair('"Where were you last night?" she asked, without looking up.', "«Где ты был прошлой ночью?» — спросила она."),
  pair("Click Save to keep your changes (Ctrl+S).", "Haga clic en Ahorrar para mantener sus cambio (Ctrl+S)."),
  pair("Patients should take two tablets a day with water.", "मरीज़ों को दिन में दो गोलियाँ पानी के साथ लेनी चाहिए।"),
  pair("由于大雪，今天上午的航班全部取消。", "Because of heavy snow, all of this morning's flights are cancelled."),
  pair("The museum reopened in 2019 after a fire.", "أعيد افتتاح المتحف في عام 2019 بعد حريق."),
  pair("Thanks for waiting! Your order will arrive on Friday.", "お待たせしました！ご注文は金曜日に届きます。"),
  pair("Vláda chce snížit daně, ale opozice nesouhlasí.", "Уряд хоче знизити податки, але опозиція не згодна."),
  pair("Farmers expect a poor harvest this year.", "Wakulima wanatarajia mavuno mazuri mwaka mwaka mwaka"),
  pair("Dün akşam maçı kim kazandı?", "Who did win the match yesterday evening?"),
  pair("Free delivery on all orders", "모든 주문 무료 배송"),
];

/** Translations of one source that differ about as little as those of real systems do. */
export const CHECK_GROUPS = [
  group("The ferry leaves at seven tomorrow.", [
    "Die Fähre legt morgen um sieben ab.",
    "Die Fähre fährt morgen um 7 Uhr ab.",
    "Morgen um sieben geht die Fähre.",
    "Die Fähre verlässt morgen um sieben.",
    "Das Boot fährt morgen um sieben Uhr los.",
    "Die Fähre legte gestern um sieben ab.",
    "Fähre Blätter bei sieben morgen",
    "Die Fähre fährt ab.",
  ]),
  group("Prices rose for the third month in a row.", [
    "Les prix ont augmenté pour le troisième mois consécutif.",
    "Les prix sont en hausse pour le 3e mois d'affilée.",
    "Pour le troisième mois de suite, les prix ont grimpé.",
    "Les prix ont baissé pour le troisième mois consécutif.",
    "Les prix ont monté trois mois dans une rangée.",
    "Hausse des prix pour le troisième mois",
    "Les tarifs augmentent depuis trois mois.",
    "Prix rose pour le mois.",
  ]),
  group("Please do not close this window.", [
    "Por favor, no cierre esta ventana.",
    "No cierres esta ventana, por favor.",
    "No cierre esta ventana.",
    "Le rogamos que no cierre la ventana.",
    "Por favor no cerrar este ventana",
    "Por favor, cierre esta ventana.",
    "Por favor, no cerca esta window.",
    "¡Mantenga abierta esta pantalla!",
  ]),
  group("Děkuji, ale dnes nemám čas.", [
    "Thanks, but I have no time today.",
    "Thank you, but I don't have time today.",
    "Thanks, but I'm busy today.",
    "I thank, but today not have time.",
    "Thank you, but I have time today.",
    "Thanks, no time.",
    "Thank you, but tomorrow I won't have the time.",
    "Sorry, I can't make it today",
  ]),
  group("She thanked the doctor and went home.", [
    "Ha ringraziato il medico ed è tornata a casa.",
    "Ringraziò il dottore e andò a casa.",
    "Lei ha ringraziato la dottoressa e se n'è andata.",
    "Ha ringraziato il medico ed è andato a casa.",
    "Lei grazie il dottore e andato casa.",
    "Dopo aver ringraziato il medico, rincasò.",
    "Ha salutato l'avvocato ed è uscita.",
    "Ha ringraziato il medico",
  ]),
  group("Der Zug hatte zwei Stunden Verspätung.", [
    "The train was two hours late.",
    "The train was delayed by two hours.",
    "The train had a 2-hour delay.",
    "The train had two hours lateness.",
    "The move was two hours late.",
    "The train was ten minutes early.",
    "There was a delay of two hours on the train",
    "Train late.",
  ]),
  group("We need more time to decide.", [
    "Нам нужно больше времени, чтобы решить.",
    "Нам требуется больше времени для решения.",
    "Нужно ещё время, чтобы определиться.",
    "Мы нуждаемся больше время решать.",
    "Нам нужно меньше времени на решение.",
    "Нам надо ещё подумать.",
    "Мне нужно больше time to decide.",
    "Нам нужно время",
  ]),
  group("It may rain this afternoon.", [
    "Het kan vanmiddag gaan regenen.",
    "Vanmiddag regent het misschien.",
    "Mogelijk valt er vanmiddag regen.",
    "Het mag deze middag regen.",
    "Het zal vanavond regenen.",
    "Het kan regenen.",
    "Er is kans op regen in de namiddag",
    "Het mei regen deze middag.",
  ]),
];
