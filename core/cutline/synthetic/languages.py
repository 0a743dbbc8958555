"""The words that invented people and places are made of.

Each list starts with its commonest entries. Rarer names are built from the syllables.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Every entry is a list of words separated by spaces. `_` is an empty part of a syllable."""

    columns: str
    """Its words for id, first name, surname, birth date, postcode, city, email, region, hours."""
    first_names: str
    surnames: str
    cities: str
    regions: str
    onsets: str
    vowels: str
    codas: str
    first_endings: str
    surname_endings: str
    city_endings: str
    placeholder: str
    nicknames: str = ""
    """Pairs, as `name:nickname`."""
    latin: bool = True


ENGLISH = Language(
    columns="id first_name surname dob postcode city email region weekly_hours",
    first_names="""James Mary David Sarah John Emma Michael Elizabeth Robert Margaret William Susan
        Thomas Helen Daniel Laura Richard Jennifer Andrew Katherine Christopher Rebecca Peter Anna
        Matthew Patricia Stephen Claire Joseph Victoria Anthony Hannah Edward Deborah Samuel Olivia
        Benjamin Jessica Mohammed Aisha Nicholas Charlotte Alexander Priya George Fatima Timothy
        Sophie Patrick Grace Gerald Niamh Kwame Mei Tomasz Chloe Imran Eleanor Owen Zoe""",
    surnames="""Smith Jones Taylor Brown Williams Wilson Davies Evans Johnson Roberts Walker Wright
        Patel Robinson Thompson Hughes White Edwards Green Hall Khan Lewis Harris Clarke Jackson
        Wood Turner Martin Cooper Hill Ward Morris Moore Singh King Baker Morgan Allen Murphy
        Campbell Stewart Ahmed O'Brien MacDonald Okafor Nowak Chen Begum Fletcher Pritchard""",
    cities="""London Birmingham Leeds Glasgow Manchester Sheffield Bristol Edinburgh Liverpool
        Cardiff Leicester Belfast Nottingham Newcastle Plymouth Norwich Swansea York Exeter""",
    regions="South Midlands North East West Islands",
    onsets="b br c ch cl d dr f fl g gr h j k l m n p pr r s sh st t th tr v w wh y _",
    vowels="a e i o u a e o ea ai ou ee",
    codas="_ _ l ll m n r rn s ck d t nd lt rd sh",
    first_endings="a ie an el ina on y en ette o is ah ia ric ard",
    surname_endings="""son ley ton er man ford well wood ing s by ham field ett ock worth land
        ridge ell ow ey ard stone brook in ski ez ani ova _""",
    city_endings="ton bury ford ham wick mouth chester bridge dale field port minster",
    placeholder="unknown",
    nicknames="""James:Jim David:Dave John:Jack Michael:Mike Elizabeth:Liz Robert:Bob Mary:Molly
        Margaret:Peggy William:Bill Susan:Sue Thomas:Tom Daniel:Dan Richard:Rick Jennifer:Jenny
        Andrew:Andy Katherine:Kate Christopher:Chris Rebecca:Becky Peter:Pete Matthew:Matt
        Patricia:Pat Stephen:Steve Joseph:Joe Victoria:Vicky Anthony:Tony Edward:Ted Samuel:Sam
        Deborah:Debbie Benjamin:Ben Jessica:Jess Nicholas:Nick Alexander:Alex Timothy:Tim""",
)

SPANISH = Language(
    columns="clave nombre apellido nacimiento código_postal municipio correo comunidad horas",
    first_names="""María José Carmen Antonio Lucía Manuel Dolores Francisco Inés Jesús Sofía Ángel
        Begoña Andrés Pilar Raúl Rocío Joaquín Concepción Iñaki Mónica Rubén Verónica Óscar""",
    surnames="""García Rodríguez González Fernández López Martínez Sánchez Pérez Gómez Martín
        Jiménez Muñoz Hernández Díaz Álvarez Romero Gutiérrez Navarro Domínguez Ibáñez Peña""",
    cities="Madrid Barcelona València Sevilla Zaragoza Málaga Murcia Córdoba León Cádiz Logroño",
    regions="Centro Levante Sur Norte Noroeste Islas",
    onsets="b c ch d f g gu h j l ll m n p qu r s t v z br cr _",
    vowels="a e i o u a e o á é í ó ue ie",
    codas="_ _ _ l n r s z ñ rr",
    first_endings="a o ina ito ela án ia io el ita",
    surname_endings="ez ero ado illo eda ón ales osa ena uela ar és",
    city_endings="ejo illa ales eda osa ón",
    placeholder="desconocido",
    nicknames="José:Pepe Francisco:Paco Dolores:Lola Manuel:Manolo Concepción:Concha Antonio:Toño",
)

RUSSIAN = Language(
    columns="номер имя фамилия дата_рождения индекс город почта округ часы",
    first_names="""Александр Елена Сергей Ольга Дмитрий Наталья Андрей Татьяна Алексей Мария
        Владимир Анна Михаил Ирина Иван Екатерина Николай Светлана Пётр Юлия Артём Дарья""",
    surnames="""Иванов Смирнова Кузнецов Попова Васильев Петрова Соколов Михайлова Новиков Фёдорова
        Морозов Волкова Алексеев Лебедева Семёнов Егорова Павлов Козлова Степанов Орлова""",
    cities="Москва Новосибирск Екатеринбург Казань Самара Омск Уфа Пермь Воронеж Тверь Томск",
    regions="Центр Поволжье Сибирь Урал Юг Север",
    onsets="б в г д ж з к л м н п р с т ф х ч ш бр кр ст гр",
    vowels="а е и о у ы а о я",
    codas="_ _ л н р с м к в д",
    first_endings="ий а ина ей ан ия слав мир",
    surname_endings="ов ова ев ева ин ина ский ская енко ук",
    city_endings="ск ово град горск ино",
    placeholder="неизвестно",
    nicknames="Александр:Саша Елена:Лена Дмитрий:Дима Мария:Маша Михаил:Миша Екатерина:Катя",
    latin=False,
)

ARABIC = Language(
    columns="رقم الاسم اللقب الميلاد الرمز المدينة البريد المنطقة الساعات",
    first_names="محمد فاطمة أحمد مريم علي عائشة عمر زينب يوسف سارة خالد ليلى حسن نور إبراهيم هدى",
    surnames="الحسن المصري الخطيب النجار الحداد منصور سليمان الشامي عثمان صالح درويش قاسم",
    cities="القاهرة الإسكندرية الجيزة المنصورة طنطا أسيوط الأقصر أسوان دمياط السويس",
    regions="الوسط الشمال الجنوب الشرق الغرب الساحل",
    onsets="ب ت ج ح خ د ر ز س ش ص ط ع غ ف ق ك ل م ن ه",
    vowels="ا و ي _ _",
    codas="ب د ر س ل م ن ف ق ح",
    first_endings="ة ان ى _ ين اء",
    surname_endings="ي اوي اني ون ات _",
    city_endings="ية ة ان",
    placeholder="مجهول",
    latin=False,
)

CHINESE = Language(
    columns="编号 名 姓 出生日期 邮编 城市 邮箱 地区 工时",
    first_names="伟 芳 秀英 娜 敏 静 强 磊 丽 军 洋 勇 艳 杰 建华 桂兰 志强 婷婷 子涵 浩然",
    surnames="""王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 林 高 罗 郑 梁 谢 宋 唐 许 韩 邓
        冯 曹 彭 曾 肖 田 董 潘 袁 蔡 蒋 余 杜 叶 程 魏 苏 吕 丁 任 卢 姚 沈 钟 欧阳 司马""",
    cities="上海 北京 深圳 广州 成都 天津 武汉 重庆 杭州 南京 西安 青岛",
    regions="华东 华北 华南 西南 东北 西北",
    onsets="""文 明 国 春 海 玉 晓 永 金 雪 德 家 思 美 宇 欣 天 小 嘉 俊 雨 梦 长 新 安 宝 东 红
        立 世 学 亚 振 正 佳 一 若 景 庆 瑞""",
    vowels="_",
    codas="_",
    first_endings="华 平 林 兰 梅 龙 峰 英 辉 云 珍 波 燕 刚 萍 涛 玲 斌 霞 鹏 琳 轩 怡 凯 慧 成",
    surname_endings="",
    city_endings="州 阳 山 江 城 宁",
    placeholder="不详",
    latin=False,
)
